from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation


@pytest.mark.parametrize("turn_deg", [(5, 0, 0), (-4, 0, 0), (2, -4, 0)])
def test_a_knocked_pole_is_named_and_turned_back_within_seconds(make_road, turn_deg):
    road = make_road(("south", "east", "north"))
    road.circle(10)
    turn = Rotation.from_rotvec(turn_deg, degrees=True).as_matrix()
    road.poses["east"] = replace(road.poses["east"], rotation=road.poses["east"].rotation @ turn)
    moment = road.circle(12)
    knocks = {name: camera.knocked_deg for name, camera in road.fusion.health().items()}
    assert knocks == {
        "east": pytest.approx(np.linalg.norm(turn_deg), abs=1),
        "north": 0,
        "south": 0,
    }
    assert "east: It points" in road.troubles()
    assert (len(moment.vehicles), len(moment.observations)) == (3, 9)
