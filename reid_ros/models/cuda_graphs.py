"""Replays a network as CUDA graphs: launching a small one's kernels takes longer than they run."""

import logging
from collections.abc import Callable

import torch
from torch import Tensor

_WARM_UPS = 3
_log = logging.getLogger(__name__)


class CudaGraphs:
    """One graph for each shape of batch, which the caller keeps few by padding."""

    def __init__(self, network: Callable[[Tensor], Tensor]) -> None:
        self._network = network
        self._graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = {}
        self._pool = torch.cuda.graph_pool_handle()
        self._capturable = True

    def __call__(self, batch: Tensor) -> Tensor:
        """The output holds until the next call."""
        if self._capturable and batch.shape not in self._graphs:
            try:
                self._graphs[batch.shape] = self._captured(batch.clone())
            except RuntimeError as error:  # A detector from the hub may do anything.
                _log.warning("A network runs without CUDA graphs: %s", str(error).splitlines()[0])
                self._capturable = False
        if not self._capturable:
            return self._network(batch)
        graph, static_input, output = self._graphs[batch.shape]
        static_input.copy_(batch)
        graph.replay()
        return output

    def _captured(self, static_input: Tensor) -> tuple[torch.cuda.CUDAGraph, Tensor, Tensor]:
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(_WARM_UPS):
                self._network(static_input)
        torch.cuda.current_stream().wait_stream(stream)
        graph = torch.cuda.CUDAGraph()
        # The spot check may be using the GPU on its own thread.
        with torch.cuda.graph(graph, self._pool, capture_error_mode="thread_local"):
            output = self._network(static_input)
        return graph, static_input, output
