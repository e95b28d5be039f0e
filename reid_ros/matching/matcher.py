"""The Siamese score of pairs of descriptors."""

import numpy as np

from reid_ros.core.arrays import Floats, Floats32
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import ONE_CORE, Device, load_runner, padded_size

# More pairs at once would only fall out of the processor's cache.
_PAIRS_PER_CALL = 4096


class Matcher:
    def __init__(self, models: Bundle, device: Device) -> None:
        # Waking a second thread takes longer than a moment's pairs do.
        self._run = load_runner(models["matcher"], device, ONE_CORE)
        self._symmetric = bool(models["matcher"].card.thresholds.get("symmetric"))

    def logits(self, a: Floats32 | Floats, b: Floats32 | Floats) -> Floats32:
        """(P,) the log-odds that row i of `a` and row i of `b` are one vehicle."""
        a, b = np.ascontiguousarray(a, np.float32), np.ascontiguousarray(b, np.float32)
        logits = np.empty(len(a), np.float32)
        for start in range(0, len(a), _PAIRS_PER_CALL):
            count = min(len(a) - start, _PAIRS_PER_CALL)
            rows = start + np.arange(padded_size(count)) % count
            scores = self._run(a[rows], b[rows])
            if not self._symmetric:
                scores = (scores + self._run(b[rows], a[rows])) / 2
            logits[start : start + count] = scores[:count]
        return logits

    def all_logits(self, a: Floats32, b: Floats32) -> Floats32:
        """(N, M) the log-odds for every row of `a` with every row of `b`."""
        logits = np.empty((len(a), len(b)), np.float32)
        step = max(_PAIRS_PER_CALL // max(len(b), 1), 1)
        for start in range(0, len(a), step):
            rows = a[start : start + step]
            scores = self.logits(np.repeat(rows, len(b), axis=0), np.tile(b, (len(rows), 1)))
            logits[start : start + step] = scores.reshape(len(rows), len(b))
        return logits
