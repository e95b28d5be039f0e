"""How perception spreads over a CPU's cores."""

from dataclasses import dataclass

from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import ALL_CORES, Cores
from reid_ros.prefetch import core_count

# More images side by side would cost memory, and wait for the one thread that describes them.
_MAX_STREAMS = 4
_SMALL_DETECTOR_PX = 550_000


@dataclass(frozen=True)
class Sharing:
    detecting: Cores = ALL_CORES
    describing: Cores = ALL_CORES


ONE_BY_ONE = Sharing()
"""Each frame has all cores, and is done soonest. A GPU's graphs also belong to one thread."""


def side_by_side() -> Sharing:
    """Several frames are detected at once, which does the most of them in a second."""
    cores = core_count()
    return Sharing(Cores(streams=min(cores, _MAX_STREAMS)), Cores(max(cores // _MAX_STREAMS, 1)))


def has_small_detector(models: Bundle) -> bool:
    size = models["detector"].card.preprocessing
    return size is not None and size.width * size.height < _SMALL_DETECTOR_PX
