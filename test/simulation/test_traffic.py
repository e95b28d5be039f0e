from collections import Counter
from itertools import combinations

import cv2
import numpy as np
import pytest

from reid_ros.simulation.road import Road
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.traffic import Traffic


def traffic_of(**settings):
    scenario = Scenario(**settings)
    return Traffic(scenario, Road.holding(scenario.vehicles))


def overlapping(snapshot):
    footprints = [
        ((x, y), (design.length_m, design.width_m), np.degrees(heading))
        for (x, y, heading), design in zip(snapshot.places.tolist(), snapshot.designs, strict=True)
    ]
    return [
        (a, b)
        for a, b in combinations(footprints, 2)
        if abs(a[0][0] - b[0][0]) < 13 and cv2.rotatedRectangleIntersection(a, b)[0]
    ]


@pytest.mark.parametrize(("seed", "vehicles", "carriers"), [(0, 12, 1), (1, 30, 6), (2, 60, 8)])
def test_vehicles_never_drive_through_each_other(seed, vehicles, carriers):
    traffic = traffic_of(seed=seed, vehicles=vehicles, moving_cameras=carriers)
    for time_s in np.arange(0, 120, 0.4):
        assert not overlapping(traffic.at(time_s))


@pytest.mark.parametrize("vehicles", [1, 12, 200])
def test_the_road_is_as_full_as_asked_from_the_start(vehicles):
    traffic = traffic_of(vehicles=vehicles, moving_cameras=0)
    assert 0.85 * vehicles <= len(traffic.at(0).identities) <= vehicles


def test_vehicles_queue_turn_and_leave_at_road_speeds_while_carriers_stay():
    traffic = traffic_of(moving_cameras=2)
    tracks = {}
    for time_s in np.arange(0, 150, 0.5):
        snapshot = traffic.at(time_s)
        assert set(traffic.carriers) <= set(snapshot.identities)
        for identity, place in zip(snapshot.identities, snapshot.places, strict=True):
            tracks.setdefault(identity, []).append(place)
    speeds = np.concatenate([np.hypot(*np.diff(t, axis=0)[:, :2].T) / 0.5 for t in tracks.values()])
    assert speeds.min() < 0.1
    assert 8 < speeds.max() < 13
    assert {round((track[-1][2] - track[0][2]) / (np.pi / 2)) for track in tracks.values()} >= {
        -1,
        0,
        1,
    }
    assert len(tracks) > 40


@pytest.mark.parametrize(("share", "twins"), [(0.0, 0), (0.2, 12)])
def test_the_asked_share_of_vehicles_have_a_twin(share, twins):
    designs = traffic_of(vehicles=60, twin_share=share).at(0).designs
    looks = Counter((design.kind, design.length_m, design.paint) for design in designs)
    assert twins - 2 <= sum(count for count in looks.values() if count == 2) <= twins
