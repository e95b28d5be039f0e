import numpy as np

from reid_ros.labels import BUS, CAR, MOTORCYCLE, PEDESTRIAN
from training.detector.labels import ANY_VEHICLE, Labels
from training.detector.pseudo_labels import completed


def teachers(*rows):
    output = np.zeros((len(rows), 10), np.float32)
    for slot, (label, score, x, y, width, height) in zip(output, rows, strict=True):
        slot[:4] = np.array([x + width / 2, y + height / 2, width, height]) / 1000
        slot[4 + label] = score
    return output


def test_what_a_set_left_out_is_added_if_sure_and_ignored_if_doubtful():
    given = Labels.one(np.array([100.0, 100, 200, 100]), ANY_VEHICLE, 1)
    output = teachers(
        (BUS, 0.99, 105, 100, 200, 100),
        (CAR, 0.99, 500, 500, 50, 50),
        (CAR, 0.6, 700, 700, 50, 50),
        (CAR, 0.1, 800, 100, 50, 50),
    )
    labels = completed(given, output, (1000, 1000))
    np.testing.assert_allclose(labels.boxes[:, 0], [100, 500, 700], atol=0.01)
    assert labels.labels[:2].tolist() == [BUS, CAR]
    assert (labels.weights > 0).tolist() == [True, True, False]


def test_a_two_wheeler_that_is_labelled_without_its_rider_gets_the_rider():
    given = Labels.one(np.array([90.0, 150, 80, 60]), MOTORCYCLE, 1)
    labels = completed(given, teachers((PEDESTRIAN, 0.99, 110, 100, 40, 90)), (1000, 1000))
    np.testing.assert_allclose(labels.sure, [[90, 100, 80, 110]], atol=0.01)
    assert labels.labels[0] == MOTORCYCLE
