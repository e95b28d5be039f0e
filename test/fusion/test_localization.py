import numpy as np
import pytest

from reid_ros.fusion.ground import Ground
from reid_ros.fusion.localization import USUAL_SIZES, Sightlines, locate

PLACES = np.array([[0.0, 0], [-12, 8], [10, -10], [5, 20]])


def fixes(road, boxes, heading_variance, truncated=False):
    lines = Sightlines.of(road.geometries["south"], boxes, np.broadcast_to(truncated, boxes.shape))
    count = len(boxes)
    return locate(
        lines, USUAL_SIZES[[0] * count], np.zeros(count), np.full(count, heading_variance), Ground()
    )


@pytest.mark.parametrize(("heading_variance", "within_m"), [(0.03, 0.3), (3.0, 1.2)])
def test_the_centre_is_found_and_not_the_near_edge(make_road, heading_variance, within_m):
    road = make_road()
    found = fixes(road, road.boxes("south", PLACES), heading_variance)
    assert np.linalg.norm(found.positions - PLACES, axis=1).max() < within_m


def test_a_box_that_the_border_cuts_in_half_still_gives_the_centre(make_road):
    road = make_road()
    box = road.boxes("south", PLACES[:1]) * (1, 1, 0.5, 1)
    found = fixes(road, box, 0.03, truncated=[False, False, True, False])
    assert np.linalg.norm(found.positions[0]) < 0.5


def test_a_far_vehicle_is_less_sure_in_range_than_in_bearing(make_road):
    road = make_road()
    near, far = fixes(road, road.boxes("south", [(0, -10), (0, 40)]), 0.03).covariances
    assert far[1, 1] > 4 * near[1, 1]
    assert far[1, 1] > 4 * far[0, 0]
