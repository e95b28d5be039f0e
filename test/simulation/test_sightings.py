import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.simulation.design import Design
from reid_ros.simulation.placement import looking, pinhole
from reid_ros.simulation.sightings import sight
from reid_ros.simulation.traffic import Snapshot

CAR = Design("sedan", 4.5, 1.8, 1.5, (0, 0, 0), 0, 0)
BUS = Design("bus", 11, 2.5, 3.1, (0, 0, 0), 0, 0)
CAMERA = CameraGeometry(
    1280, 720, pinhole(1280, 720, 800), looking(np.array([0, 0, 2.0]), np.array([1, 0, 2.0]))
)


def seen(*vehicles, carrier=None):
    designs, places = zip(*vehicles, strict=True)
    return sight(
        Snapshot(np.arange(len(designs)), list(designs), np.array(places)), CAMERA, carrier
    )


def test_a_car_behind_a_bus_is_hidden_and_one_beside_it_is_not():
    found = seen((BUS, (20, 0, 1.57)), (CAR, (30, 0, 0)), (CAR, (30, 15, 0)))
    assert dict(zip(found.rows, found.clear, strict=True)) == {0: True, 1: False, 2: True}
    assert found.rows[-1] == 0


def test_a_distant_car_and_one_cut_by_the_edge_are_not_clear():
    assert seen((CAR, (150, 0, 0)), (CAR, (20, 16.5, 1.57))).clear.tolist() == [False, False]


def test_a_camera_sees_neither_its_own_car_nor_what_is_behind_it():
    assert not len(seen((CAR, (4, 0, 0)), (CAR, (-10, 0, 0)), carrier=0).rows)
