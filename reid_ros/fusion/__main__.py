"""`python -m reid_ros.fusion` compiles fusion's loops ahead of the first run."""

import numpy as np

from reid_ros.fusion.fusion import Fusion
from reid_ros.fusion.hindsight.smoothing import smoothed
from reid_ros.fusion.localization import FIX
from reid_ros.settings import FusionSettings


def compile_loops() -> None:
    Fusion.of(FusionSettings())
    smoothed(np.zeros(1), 0, np.zeros(1, FIX), np.zeros(1, np.int64), np.zeros(1))


if __name__ == "__main__":
    compile_loops()
