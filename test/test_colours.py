import itertools
import math

import numpy as np
import pytest
from PIL import ImageColor

from reid_ros.colours import vehicle_colour, vehicle_hex


@pytest.mark.parametrize("first", [1, 1000, 2**53 - 20])
def test_a_dozen_consecutive_ids_have_colours_that_are_far_apart(first):
    colours = [vehicle_colour(first + offset) for offset in range(12)]
    assert min(math.dist(a, b) for a, b in itertools.combinations(colours, 2)) > 40


def test_numpy_ids_and_css_give_the_same_colour():
    large = 2**53 - 1
    assert ImageColor.getrgb(vehicle_hex(np.uint64(large))) == vehicle_colour(large)
