import numpy as np

from reid_ros.models.preprocessing import cut_out
from training.detector.labels import Labels
from training.detector.sprites import paste, render_sprites


def test_simulated_vehicles_are_of_every_kind_and_fill_the_boxes_that_they_are_pasted_with():
    rng = np.random.default_rng(0)
    sprites, filled = render_sprites(60, rng), []
    assert {sprite.label for sprite in sprites} == {0, 1, 2, 3}
    for sprite in sprites:
        picture, labels = np.full((224, 320, 3), (255, 0, 255), np.uint8), Labels.none()
        paste(picture, labels, sprite, rng)
        covered = picture[..., 0].astype(int) - picture[..., 1] < 128
        filled += [crop.mean() for crop in cut_out(covered, labels.sure)]
    assert len(filled) > 45
    assert np.median(filled) > 0.6
