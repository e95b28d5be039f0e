"""A fixed camera's view without its traffic."""

from collections.abc import Sequence

import numpy as np

from reid_ros.core.arrays import Pixels


def median_picture(pictures: Sequence[Pixels]) -> Pixels:
    """Of those that have the last one's size."""
    stack = [picture for picture in pictures if picture.shape == pictures[-1].shape]
    # Sorting whole pictures against each other is many times as fast as np.median.
    for end in range(len(stack) - 1, len(stack) // 2 - 1, -1):
        for place in range(end):
            pair = stack[place : place + 2]
            stack[place : place + 2] = np.minimum(*pair), np.maximum(*pair)
    return stack[len(stack) // 2]
