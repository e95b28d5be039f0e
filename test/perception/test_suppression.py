import numpy as np

from reid_ros.perception.detector import detections_of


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
    found = detections_of(output, 1000, 500, min_score=0.3)
    np.testing.assert_allclose(found.boxes, [[400, 200, 200, 100], [0, 0, 100, 100]], atol=1e-3)
    np.testing.assert_allclose(found.scores, [0.95, 0.8], atol=1e-6)
    assert found.labels.tolist() == [1, 2]
