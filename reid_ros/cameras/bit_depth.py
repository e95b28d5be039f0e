"""16-bit samples to 8 bits, where nothing states how many of the 16 the sensor fills."""

import numpy as np
from numpy.typing import NDArray

from reid_ros.core.arrays import Pixels

_SENSOR_BITS = (10, 12, 14, 16)


class BitDepth:
    """One camera's. It only ever rises, so that a dark frame is not brightened."""

    def __init__(self) -> None:
        self._bits = _SENSOR_BITS[0]

    def to_8_bits(self, samples: NDArray[np.uint16]) -> Pixels:
        needed = max(int(samples.max()).bit_length(), self._bits)
        self._bits = bits = next(bits for bits in _SENSOR_BITS if bits >= needed)
        return (samples >> (bits - 8)).astype(np.uint8)
