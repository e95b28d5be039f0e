import numpy as np
import pytest
from trackeval.metrics import CLEAR, HOTA, Identity

from reid_ros.core.boxes import assign, ious
from reid_ros.evaluation.tracking_metrics import Image, hota, idf1, mota


def sequence(seed, spacing):
    """Misses, false boxes, swapped ids and empty images."""
    random, images, names = np.random.default_rng(seed), [], np.arange(6)
    boxes = np.array([[spacing * index, 0, 40, 30] for index in range(6)], float)
    for _ in range(60):
        if random.random() < 0.15:
            names = random.permutation(8)[:6]
        truth, found = (np.flatnonzero(random.random(6) < random.choice([0, 0.8, 1])) for _ in "ab")
        noisy = boxes[found] + random.normal(0, 4, (len(found), 4))
        images.append(Image(truth, names[found], ious(boxes[truth], noisy)))
    return images


def reference(metric, images):
    data = {
        "num_timesteps": len(images),
        "num_gt_ids": 6,
        "num_tracker_ids": 8,
        "num_gt_dets": sum(len(image.identities) for image in images),
        "num_tracker_dets": sum(len(image.vehicle_ids) for image in images),
        "gt_ids": [image.identities for image in images],
        "tracker_ids": [image.vehicle_ids for image in images],
        "similarity_scores": [image.ious for image in images],
    }
    return metric({"PRINT_CONFIG": False}).eval_sequence(data)


@pytest.mark.parametrize("seed", range(8))
def test_hota_and_mota_equal_trackevals(seed):
    images = sequence(seed, spacing=9)
    assert hota(images) == round(reference(HOTA, images)["HOTA"].mean(), 4)
    assert mota(images) == round(reference(CLEAR, images)["MOTA"], 4)


@pytest.mark.parametrize("seed", range(4))
def test_idf1_equals_trackevals_where_no_box_fits_two_vehicles(seed):
    images, matches = sequence(seed, spacing=50), []
    for image in images:
        rows, columns = assign(-image.ious, image.ious >= 0.5)
        matches += zip(image.identities[rows], image.vehicle_ids[columns], strict=True)
    counts = sum(len(i.identities) for i in images), sum(len(i.vehicle_ids) for i in images)
    assert idf1(np.array(matches), *counts) == round(reference(Identity, images)["IDF1"], 4)
