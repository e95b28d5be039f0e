"""Writes a scenario as a labelled scene."""

import csv
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from reid_ros.cameras.cameras_file import CameraEntry, CamerasFile, Region
from reid_ros.errors import InputError
from reid_ros.labels import LABELS
from reid_ros.recordings.bag_writer import BagWriter
from reid_ros.simulation.noisy_boxes import detect
from reid_ros.simulation.renderer import Renderer
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.timeline import START_NS, Census, Exposure, Odometry, Timeline

Rows = Iterable[Iterable[object]]
_COLUMNS = {
    "labels.csv": "stamp_ns,camera,identity,x,y,w,h,ignore",
    "world.csv": "stamp_ns,identity,x,y,ignore",
    "poses.csv": "stamp_ns,camera,x,y,z,qx,qy,qz,qw",
    "boxes.csv": "stamp_ns,camera,x,y,w,h,score,label",
}


def write_scene(
    scenario: Scenario,
    folder: Path,
    render: bool = True,
    progress: Callable[[], None] | None = None,
) -> None:
    """Writes the truth, and `bag` or else `boxes.csv`. Calls `progress` `scenario.images` times."""
    if (folder / "bag").exists():
        raise InputError(f"{folder} already holds a bag. Remove it, or choose another folder.")
    timeline = Timeline(scenario)
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _cameras_file(timeline).write(folder / "cameras.yaml")
        except OSError as error:
            raise InputError(f"can't write a scene to {folder}: {error.strerror}.") from None

        def table(name: str) -> Callable[[Rows], None]:
            file = stack.enter_context((folder / name).open("w", newline=""))
            file.write(_COLUMNS[name] + "\n")
            return csv.writer(file, lineterminator="\n").writerows

        labels, world, poses = table("labels.csv"), table("world.csv"), table("poses.csv")
        if render:
            bag, renderer = stack.enter_context(BagWriter(folder / "bag")), Renderer(timeline)
            _write_mounts(bag, timeline)
        else:
            boxes = table("boxes.csv")
        seen: set[int] = set()
        for event in timeline.events():
            if isinstance(event, Census):
                world(_world_rows(event, timeline, seen - set(timeline.carriers.values())))
                seen.clear()
            elif isinstance(event, Exposure):
                seen.update(event.snapshot.identities[event.sightings.rows[event.sightings.clear]])
                labels(_label_rows(event, timeline))
                poses(_pose_rows(event))
                if render:
                    name, lens = event.camera.name, event.camera.lens
                    bag.write_image(name, event.stamp_ns, renderer.render(event), lens)
                else:
                    boxes(_box_rows(event, scenario.seed))
                if progress:
                    progress()
            elif render:
                _write_odometry(bag, event)


def _cameras_file(timeline: Timeline) -> CamerasFile:
    entries = {}
    for camera in timeline.cameras:
        pose = timeline.tilt @ camera.mount
        fixed = {
            "translation": pose.translation.tolist(),
            "rotation_xyzw": pose.quaternion.tolist(),
        }
        entries[camera.name] = CameraEntry.model_validate(
            {
                "width": timeline.scenario.width,
                "height": timeline.scenario.height,
                "k": camera.lens.k.ravel().tolist(),
                "distortion_model": camera.lens.model,
                "d": [0.0] * 5,
                **({"carrier": camera.carrier} if camera.carrier else fixed),
            }
        )
    region = Region(x=0, y=0, radius=timeline.region_radius_m)
    return CamerasFile(frame="map", region=region, cameras=entries)


def _write_mounts(bag: BagWriter, timeline: Timeline) -> None:
    links = [
        (f"{camera.carrier}/base_link", bag.optical_frame(camera.name), camera.mount)
        if camera.carrier
        else ("map", bag.optical_frame(camera.name), timeline.tilt @ camera.mount)
        for camera in timeline.cameras
    ]
    bag.write_transforms(START_NS, links, static=True)


def _write_odometry(bag: BagWriter, odometry: Odometry) -> None:
    links = [("map", f"{name}/base_link", pose) for name, pose in odometry.poses.items()]
    bag.write_transforms(odometry.stamp_ns, links)


def _world_rows(census: Census, timeline: Timeline, counted: set[int]) -> Rows:
    points = timeline.map_points(census.snapshot).round(3).tolist()
    for identity, point in zip(census.snapshot.identities.tolist(), points, strict=True):
        yield census.stamp_ns, identity, *point, int(identity not in counted)


def _label_rows(exposure: Exposure, timeline: Timeline) -> Rows:
    seen = exposure.sightings
    counted = seen.clear & timeline.in_region(exposure.snapshot)[seen.rows]
    identities = exposure.snapshot.identities[seen.rows].tolist()
    for identity, box, counts in zip(
        identities, seen.boxes.round(1).tolist(), counted, strict=True
    ):
        yield exposure.stamp_ns, exposure.camera.name, identity, *box, int(not counts)


def _pose_rows(exposure: Exposure) -> Rows:
    if exposure.camera.carrier and (pose := exposure.geometry.pose):
        values = np.append(pose.translation, pose.quaternion).round(6).tolist()
        yield exposure.stamp_ns, exposure.camera.name, *values


def _box_rows(exposure: Exposure, seed: int) -> Rows:
    found = detect(exposure, seed)
    for box, score, label in zip(found.boxes.tolist(), found.scores, found.labels, strict=True):
        yield found.stamp_ns, found.camera, *box, score, LABELS[label]
