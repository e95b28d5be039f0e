import numpy as np
import pytest

from reid_ros.cameras.background import median_picture


@pytest.mark.parametrize("count", [1, 3, 9, 21])
def test_it_is_numpys_median(count):
    pictures = np.random.default_rng(0).integers(256, size=(count, 4, 5, 3), dtype=np.uint8)
    np.testing.assert_array_equal(median_picture(list(pictures)), np.median(pictures, axis=0))
