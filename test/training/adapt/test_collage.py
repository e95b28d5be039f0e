import numpy as np

from reid_ros.models.preprocessing import cut_out
from training.adapt.collage import Collages
from training.adapt.labels import Labels
from training.adapt.sprites import Sprite, draw_sprites


def test_boxes_follow_their_vehicles_through_every_change_and_paste():
    rng = np.random.default_rng(0)
    picture = np.full((360, 640, 3), 30, np.uint8)
    picture[100:140, 200:280] = 230
    layers = np.zeros((40, 80, 4), np.float32)
    layers[10:, :50] = 230, 230, 230, 1
    sprite = Sprite(layers, np.array([0.0, 10, 50, 30]), 1)
    collages = Collages([picture], [Labels.one(np.array([200.0, 100, 80, 40]), 0, 1)], [], [sprite])
    filled, spilt = [], []
    for _ in range(60):
        collage, labels = collages.draw(rng)
        grey = collage.mean(axis=2)
        if len(labels.vehicles):
            bright = grey > (grey.max() + 2 * np.percentile(grey, 20)) / 3
            filled += [crop.mean() for crop in cut_out(bright, labels.vehicles)]
            for crop in cut_out(bright, labels.boxes):
                crop[:] = False
            spilt.append(bright.mean())
    assert len(filled) > 80
    assert np.median(filled) > 0.9
    assert np.median(spilt) < 0.01


def test_simulated_vehicles_are_of_every_label_and_opaque_in_their_boxes():
    sprites = draw_sprites(60, np.random.default_rng(0))
    assert {sprite.label for sprite in sprites} == {0, 1, 2, 3}
    opacities = [cut_out(sprite.layers, sprite.box[None])[0][..., 3].mean() for sprite in sprites]
    assert np.median(opacities) > 0.7
