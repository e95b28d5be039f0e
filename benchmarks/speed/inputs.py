"""Each kind of input, once small and once ten times larger."""

import csv
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.bag_writer import BagWriter
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene

SIZES = {"small": 1, "large": 10}
ADAPTED_UNTIL_S = 24


class Inputs:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        self.scene = data / "scenes/roundabout"

    @cached_property
    def bags(self) -> dict[str, Path]:
        """The roundabout's first tenth, and all of it."""
        whole, small = Bag(self.scene / "bag"), self.work / "tenth"
        placed = set()
        with BagWriter(small) as writer:
            for frame in islice(whole.frames(), whole.image_count // SIZES["large"]):
                lens, pose = frame.geometry.lens, frame.geometry.pose
                assert lens is not None
                assert pose is not None
                if frame.camera not in placed:
                    placed.add(frame.camera)
                    link = "map", writer.optical_frame(frame.camera), pose
                    writer.write_transforms(frame.stamp_ns, [link], static=True)
                writer.write_image(frame.camera, frame.stamp_ns, frame.picture(), lens)
        return {"small": small, "large": self.scene / "bag"}

    def boxes(self, size: str) -> Path:
        """A synthetic scene of boxes."""
        folder = self.work / f"boxes_{size}"
        if not folder.exists():
            write_scene(Scenario(moving_cameras=0, seconds=30 * SIZES[size]), folder, render=False)
        return folder

    def gallery(self, size: str) -> Path:
        folder = self.work / f"gallery_{size}"
        folder.mkdir()
        crops = sorted((self.data / "data/two_camera_crops").rglob("*.jpg"))
        for crop in crops[: 100 * SIZES[size]]:
            (folder / crop.name).symlink_to(crop.resolve())
        return folder

    def points(self, size: str) -> Path:
        """Pixels and their places on the ground, for each camera."""
        site, path = Site(read_cameras_file(self.scene / "cameras.yaml")), self.work / f"{size}.csv"
        rng = np.random.default_rng(0)
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["camera", "u", "v", "x", "y"])
            for camera in site.file.cameras:
                pixels = rng.uniform((100, 250), (1180, 700), (8 * SIZES[size], 2))
                places = site.geometry(camera, 0).ground_points(pixels)
                writer.writerows([camera, *row] for row in np.hstack([pixels, places]).tolist())
        return path
