from types import SimpleNamespace

import pytest

from reid_ros.drawing.held_images import HeldImages


@pytest.mark.parametrize(("size", "oldest"), [(10, 700), (2**20, 872)])
def test_only_the_latest_images_are_held_and_each_is_taken_once(size, oldest):
    held, data = HeldImages(), bytes(size)
    for second in range(1000):
        held.add(second * 10**9, SimpleNamespace(data=data, second=second))
    assert held.take((oldest - 1) * 10**9) is None
    assert held.take(oldest * 10**9).second == oldest
    assert held.take(990 * 10**9).second == 990
    assert held.take(990 * 10**9) is held.take(980 * 10**9) is None
