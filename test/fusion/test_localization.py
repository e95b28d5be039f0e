import numpy as np
import pytest

from reid_ros.fusion.ground import Ground
from reid_ros.fusion.localization import locate, usual_shapes
from reid_ros.fusion.sightlines import sightlines

PLACES = np.array([[0.0, 0], [-12, 8], [10, -10], [5, 20]])


def fixes(road, boxes, heading_variance, truncated=False):
    rows, cuts = np.arange(len(boxes)), np.full(boxes.shape, truncated)
    lines = sightlines([road.geometries["south"]], np.array([0, len(boxes)]), boxes, cuts, Ground())
    return locate(lines, rows, usual_shapes(0 * rows, 0.0 * rows, heading_variance), rows)


@pytest.mark.parametrize(("heading_variance", "within_m"), [(0.03, 0.3), (3.0, 1.2)])
def test_the_centre_is_found_and_not_the_near_edge(make_road, heading_variance, within_m):
    road = make_road()
    found = fixes(road, road.boxes("south", PLACES), heading_variance)
    assert np.linalg.norm(found["position"] - PLACES, axis=1).max() < within_m


def test_a_box_that_the_border_cuts_in_half_still_gives_the_centre(make_road):
    road = make_road()
    box = road.boxes("south", PLACES[:1]) * (1, 1, 0.5, 1)
    found = fixes(road, box, 0.03, truncated=[False, False, True, False])
    assert np.linalg.norm(found["position"][0]) < 0.5


def test_a_far_vehicle_is_less_sure_in_range_than_in_bearing(make_road):
    road = make_road()
    near, far = fixes(road, road.boxes("south", [(0, -10), (0, 40)]), 0.03)["covariance"]
    assert far[2] > 4 * near[2]
    assert far[2] > 4 * far[0]
