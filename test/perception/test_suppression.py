import numpy as np
import pytest

from reid_ros.labels import LABELS
from reid_ros.perception.suppression import detections_of


def test_a_vehicle_gets_one_box_with_the_summed_score_of_its_labels():
    output = np.array(
        [
            [0.5, 0.5, 0.2, 0.2, 0.4, 0.55, 0, 0],  # A pickup.
            [0.51, 0.5, 0.2, 0.2, 0.92, 0, 0, 0],  # The same again.
            [0.45, 0.5, 0.05, 0.1, 0.6, 0, 0, 0],  # Its cab.
            [0.0, 0.1, 0.2, 0.2, 0, 0, 0.8, 0],  # A bus, half out of the picture.
            [0.8, 0.8, 0.1, 0.1, 0.1, 0, 0, 0],
        ],
        np.float32,
    )
    found = detections_of(output, 1000, 500, min_score=0.3, even_score=0.9)
    np.testing.assert_allclose(found.boxes, [[400, 200, 200, 100], [0, 0, 100, 100]], atol=1e-3)
    np.testing.assert_allclose(found.scores, [0.95, 0.8], atol=1e-6)
    assert found.labels.tolist() == [1, 2]


def kept(*rows, even_score=0.94):
    """Each row is a label, its score, and its box's x, y, width and height."""
    output = np.zeros((len(rows), 4 + len(LABELS)), np.float32)
    for slot, (label, score, x, y, width, height) in zip(output, rows, strict=True):
        slot[:4] = np.array([x + width / 2, y + height / 2, width, height]) / 1000
        slot[4 + LABELS.index(label)] = score
    found = detections_of(output, 1000, 1000, 0.3, even_score)
    return [(LABELS[k], *box) for k, box in zip(found.labels, found.boxes.round(), strict=True)]


@pytest.mark.parametrize("near", ["motorcycle", "bicycle", "pedestrian"])
def test_a_bus_stays_behind_a_surer_and_smaller_road_user(near):
    found = kept(("bus", 0.8, 100, 100, 400, 200), (near, 0.85, 200, 200, 40, 80))
    assert [row[0] for row in found] == [near, "bus"]


@pytest.mark.parametrize(("even_score", "count"), [(0.94, 1), (0.5, 2)])
def test_whether_a_nested_box_is_doubtful_depends_on_its_detectors_even_score(even_score, count):
    rows = ("truck", 0.99, 100, 100, 400, 200), ("car", 0.8, 200, 200, 100, 80)
    assert len(kept(*rows, even_score=even_score)) == count


def test_a_rider_becomes_part_of_the_bicycle():
    found = kept(("pedestrian", 0.99, 110, 100, 40, 90), ("bicycle", 0.9, 90, 150, 80, 60))
    assert found == [("bicycle", 90, 100, 80, 110)]


@pytest.mark.parametrize("person", [(160, 120, 30, 90), (110, 150, 45, 130), (120, 140, 8, 20)])
def test_a_person_beside_a_bicycle_or_before_or_far_behind_it_stays(person):
    assert len(kept(("pedestrian", 0.99, *person), ("bicycle", 0.9, 90, 150, 80, 60))) == 2
