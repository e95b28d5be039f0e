import csv

import numpy as np
import pytest

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.core.boxes import assign
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.sources import open_source
from reid_ros.settings import Settings
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene


@pytest.mark.parametrize("slope", [0, 0.05])
def test_95_percent_ellipses_hold_90_to_99_percent_of_true_positions(tmp_path, slope):
    scenario = Scenario(seed=8, fixed_cameras=4, vehicles=30, seconds=20, slope=slope)
    write_scene(scenario, tmp_path, render=False)
    with (tmp_path / "world.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["ignore"] == "0"]
    stamps = np.array([row["stamp_ns"] for row in rows], np.int64)
    places = np.array([(row["x"], row["y"]) for row in rows], float)
    site = Site(read_cameras_file(tmp_path / "cameras.yaml"))
    inside, errors = [], []
    for moment in Pipeline(Settings(), None).run(
        open_source([tmp_path / "boxes.csv"], site).frames
    ):
        stamp = stamps[np.abs(stamps - moment.stamp_ns).argmin()]
        states = moment.vehicles.states
        offsets = (
            places[stamps == stamp, None]
            - states[:, :2]
            - states[:, 2:] * (stamp - moment.stamp_ns) / 1e9
        )
        distances = np.linalg.norm(offsets, axis=2)
        for truth, row in zip(*assign(distances, distances < 5), strict=True):
            offset = offsets[truth, row]
            inside.append(
                offset @ np.linalg.solve(moment.vehicles.covariances[row, :2, :2], offset) < 5.991
            )
            errors.append(distances[truth, row])
    assert 0.9 <= np.mean(inside) <= 0.99
    assert np.median(errors) < 0.6
