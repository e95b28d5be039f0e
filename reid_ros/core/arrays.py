"""Names for the array types that pass between stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
"""A picture (H, W, 3) or a batch of them (N, H, W, 3), always BGR."""
Records = NDArray[Any]
"""A structured array. Compiled code reads a record's fields as attributes."""
Record = Any
