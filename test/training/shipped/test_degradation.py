from dataclasses import replace

import numpy as np

from training.shipped.degradation import Flaws, sampled

PICTURE = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def test_a_box_sampled_at_its_own_size_is_the_plain_crop_or_its_mirror_image():
    box = np.array([10.0, 5, 30, 20])
    assert (sampled(PICTURE, box, (30, 20)) == PICTURE[5:25, 10:40]).all()
    assert (sampled(PICTURE, box, (30, 20), flip=True) == PICTURE[5:25, 39:9:-1]).all()


def test_flaws_of_no_strength_keep_the_picture_and_blur_removes_its_detail():
    rng = np.random.default_rng(1)
    none = replace(Flaws.random(rng, colour=0, blur=0), grain=0)
    assert np.abs(none.apply(PICTURE, rng).astype(int) - PICTURE).max() <= 2
    assert replace(none, detail=(0.25, 0.25)).apply(PICTURE, rng).std() < PICTURE.std() / 3
