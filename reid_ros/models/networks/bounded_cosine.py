"""A matcher for any embedding, whose evidence has a limit."""

from torch import Tensor, nn


class Network(nn.Module):
    """Two (P, width) batches to (P,) logits, which rise with their cosine.

    They stay within `limit` of `prior`. A cosine ignores that a track's mean is shorter than a
    crop's descriptor, where a distance would bring all tracks closer together.
    """

    def __init__(self, width: int, prior: float, limit: float) -> None:
        super().__init__()
        self.input_widths = [width, width]
        self.line = nn.Linear(1, 1)
        self._prior, self._limit = prior, limit

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        lengths = (a.square().sum(1) * b.square().sum(1)).sqrt().clamp(min=1e-12)
        evidence: Tensor = self.line(((a * b).sum(1) / lengths)[:, None])[:, 0]
        # Unlike a clamp, this keeps the order of the pairs, which a search needs.
        return self._prior + evidence / (1 + (evidence / self._limit).square()).sqrt()
