import numpy as np

from reid_ros.models.preprocessing import cut_out
from training.detector.labels import Labels
from training.detector.mosaic import Mosaics
from training.detector.picture_sets import Example


def test_boxes_follow_their_vehicles_through_every_change():
    rng = np.random.default_rng(0)
    picture = np.full((360, 640, 3), 30, np.uint8)
    picture[100:140, 200:280] = 230
    example = Example(picture, (640, 360), Labels.one(np.array([200.0, 100, 80, 40]), 0, 1), 2.5)
    mosaics = Mosaics([[example]], [1], 640 * 360)
    filled, spilt = [], []
    for _ in range(80):
        mosaic, labels = mosaics.draw(320, 224, rng)
        bright = mosaic[..., 0] > 150
        filled += [crop.mean() for crop in cut_out(bright, labels.sure)]
        for crop in cut_out(bright, labels.boxes):
            crop[:] = False
        spilt.append(bright.mean())
    assert len(filled) > 80
    assert np.median(filled) > 0.9
    assert np.max(spilt) < 0.03
