"""The real pictures that the recipe learns from and is scored on."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.core.arrays import Bools, Floats
from reid_ros.core.boxes import corners, from_corners
from reid_ros.errors import InputError
from training.data.coco import ANNOTATIONS, read_coco
from training.data.folders import read_folders
from training.data.records import Record
from training.data.scene import read_scene
from training.data.two_camera_crops import read_two_camera_crops
from training.shipped.views import Views, views_of

FOLDERS = (
    "data/two_camera_crops",
    "data/vehicle_types",
    "data/windshields",
    "scenes/roundabout",
    "scenes/v2i",
)
_TRAINING_S = 24.0
_FRONT_RIGHT = np.radians(-40)


@dataclass(frozen=True)
class Sources:
    roundabout: Views
    four_wheelers: Views
    motorcycles: Views
    types: Views
    """One picture of each vehicle."""
    v2i: Views
    """For scoring only, like `photos`."""
    photos: Views
    """Cars at eye level that show their front glass or their back glass."""

    @property
    def early(self) -> Views:
        """The part of the roundabout that may be learnt from."""
        return self.roundabout.where(self.roundabout.times_s < _TRAINING_S)

    @property
    def late(self) -> Views:
        """The roundabout's vehicles that came only after that."""
        return self.roundabout.where(~np.isin(self.roundabout.identities, self.early.identities))


@dataclass(frozen=True)
class Fold:
    """One of `count` parts of any source's vehicles, or none of them."""

    index: int | None
    count: int

    @property
    def name(self) -> str:
        return "all" if self.index is None else f"fold{self.index + 1}"

    def held(self, views: Views) -> Views:
        return views.where(self.holds(views))

    def kept(self, views: Views) -> Views:
        return views.where(~self.holds(views))

    def holds(self, views: Views) -> Bools:
        return np.asarray(views.identities % self.count == self.index)


def read_sources(data: Path) -> Sources:
    folders = [data / name for name in FOLDERS]
    if missing := [name for name in FOLDERS if not (data / name).is_dir()]:
        raise InputError(f"{data} lacks {', '.join(missing)}. See docs/models.md for the data.")
    two_cameras, types, windshields, roundabout, v2i = folders
    pairs, crops = read_two_camera_crops(two_cameras).records(), read_scene(roundabout).train
    return Sources(
        views_of(crops, _bearings(roundabout, crops)),
        views_of([r for r in pairs if r.labels["type"] != "motorcycle"], np.pi),
        views_of([r for r in pairs if r.labels["type"] == "motorcycle"], np.pi),
        views_of(read_folders(types).train, _FRONT_RIGHT),
        views_of(read_scene(v2i).train),
        _photos(windshields),
    )


def _photos(folder: Path) -> Views:
    """Each car's box is that of all its labelled parts, as a detector would cut it out."""
    records = [record for record in read_coco(folder).records() if "viewpoint" in record.labels]
    cars = {}
    for file in folder.glob(f"*/{ANNOTATIONS}"):
        content = json.loads(file.read_bytes())
        for image in content["images"]:
            parts = [
                part["bbox"] for part in content["annotations"] if part["image_id"] == image["id"]
            ]
            if parts:
                edges = corners(np.array(parts, float))
                name = (file.parent.name, Path(image["file_name"]).name)
                cars[name] = np.append(edges[:, :2].min(0), edges[:, 2:].max(0))
    paths = [Path(record.name) for record in records]
    boxes = from_corners(np.array([cars[path.parts[0], path.name] for path in paths]))
    # The roof is not among the parts.
    boxes += boxes[:, 3:] * (0, -0.05, 0, 0.05)
    bearings = np.array([np.pi * (record.labels["viewpoint"] == "back") for record in records])
    return replace(views_of(records, bearings), boxes=boxes)


def _bearings(scene: Path, records: list[Record]) -> Floats:
    """From the fixed cameras' places and each vehicle's motion. NaN where it hardly moves."""
    cameras = read_cameras_file(scene / "cameras.yaml").cameras
    paths = {
        str(identity): (path.stamp_ns.to_numpy(), (path.x + 1j * path.y).to_numpy())
        for identity, path in pandas.read_csv(scene / "world.csv").groupby("identity")
    }
    bearings = np.full(len(records), np.nan)
    for row, record in enumerate(records):
        if record.identity in paths and (pole := cameras[record.camera].translation):
            moments = np.array([-4e8, 0, 4e8]) + (record.stamp_ns or 0)
            before, now, after = np.interp(moments, *paths[record.identity])
            if abs(after - before) > 0.5:
                bearings[row] = np.angle((complex(*pole[:2]) - now) / (after - before))
    return bearings
