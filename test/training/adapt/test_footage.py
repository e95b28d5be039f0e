import numpy as np
import pytest

from reid_ros.errors import InputError
from training.adapt.footage import chosen_frames, sample_frames
from training.adapt.settings import AdaptSettings


def chosen(seconds, rate_hz, **settings):
    times_s = np.repeat(np.arange(0, seconds, 1 / rate_hz), 4)
    cameras = np.resize(np.arange(4), len(times_s))
    kept = chosen_frames(cameras, times_s, AdaptSettings(sources=("bag",), **settings))
    return times_s[kept & (cameras == 0)]


def test_short_footage_is_used_whole_at_five_frames_a_second():
    np.testing.assert_allclose(chosen(16, 30), np.arange(80) / 5)


def test_an_hour_gives_as_many_frames_in_clips_from_all_over_it():
    times_s = chosen(3600, 10, images=720)
    assert 4 * len(times_s) == pytest.approx(720, rel=0.1)
    assert (np.diff(times_s) > 1).sum() in (2, 3)
    assert times_s.max() > 2300


def test_nothing_after_until_is_used():
    assert chosen(36, 5, until_s=16).max() == pytest.approx(16, abs=0.21)


def test_a_few_seconds_are_refused():
    with pytest.raises(InputError, match="too little to adapt to"):
        chosen(5, 5)


def test_boxes_are_refused(boxes_scene):
    sources, cameras = (boxes_scene / "boxes.csv",), boxes_scene / "cameras.yaml"
    with pytest.raises(InputError, match="adapting needs pictures"):
        sample_frames(AdaptSettings(sources=sources, cameras=cameras))
