import numpy as np

from reid_ros.labels import LABELS
from reid_ros.simulation.sites.site import random_scene


def test_a_seed_gives_the_same_scene_again():
    for ours, theirs in zip(random_scene(3), random_scene(3), strict=True):
        np.testing.assert_array_equal(ours.detections.boxes, theirs.detections.boxes)


def test_scenes_are_of_every_kind():
    images = [image for seed in range(30) for image in random_scene(seed)[::7]]
    labels = np.concatenate([image.detections.labels[image.identities >= 0] for image in images])
    assert set(labels) == set(range(len(LABELS)))
    assert {image.geometry.calibration for image in images} == {
        "lens and pose",
        "homography",
        "none",
    }
    assert {bool(image.geometry.carrier) for image in images} == {True, False}
    assert any((image.identities < 0).any() for image in images)
