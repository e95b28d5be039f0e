from dataclasses import replace

import numpy as np
import pytest

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.sources import open_source
from reid_ros.settings import Settings
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene


class Run:
    """Frames through the pipeline. `places` has the listed position of each frame's boxes."""

    def __init__(self, frames):
        pipeline, self.places, self.ids = Pipeline(Settings(), None), {}, {}
        numbers = {(f.camera, f.stamp_ns): number for number, f in enumerate(frames)}
        ordered = sorted(frames, key=lambda frame: frame.arrival_ns)
        for moment in pipeline.run(ordered):
            seen, listed = moment.observations, moment.vehicles
            places = dict(zip(listed.ids.tolist(), listed.states[:, :2], strict=True))
            for camera, stamp, score, id_ in zip(
                seen.cameras, seen.stamps_ns, seen.scores, seen.vehicle_ids, strict=True
            ):
                key = numbers[moment.cameras[camera], stamp], score
                self.places[key] = places[id_]
        self.troubles = pipeline.troubles()

    def said_of(self, camera):
        return [trouble for trouble in self.troubles if trouble.camera == camera]

    def errors_m(self, clean):
        """NaN for a box without a position."""
        shared = self.places.keys() & clean.places.keys()
        return np.array([np.hypot(*(self.places[key] - clean.places[key])) for key in shared])


class SimulatedSite:
    def __init__(self, folder, seed):
        write_scene(Scenario(seed, moving_cameras=0, seconds=10), folder, render=False)
        site = Site(read_cameras_file(folder / "cameras.yaml"))
        self.frames = list(open_source([folder / "boxes.csv"], site).frames)
        self.cameras = sorted({frame.camera for frame in self.frames})
        self.clean = Run(self.frames)

    def spoilt(self, change, *cameras):
        """`change` takes a frame of those cameras, or of any, and gives the fields to replace."""
        return Run(
            [
                replace(frame, **change(frame))
                if frame.camera in (cameras or self.cameras)
                else frame
                for frame in self.frames
            ]
        )


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return SimulatedSite(tmp_path_factory.mktemp("plausibility"), seed=3)
