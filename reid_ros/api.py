"""The pipeline on NumPy pictures, without a node."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.frame import Frame
from reid_ros.cameras.pose import Pose
from reid_ros.cameras.site import Site
from reid_ros.core.arrays import Pixels
from reid_ros.core.limits import MAX_IMAGE_SIDE_PX
from reid_ros.core.report import Detections
from reid_ros.errors import InputError, unknown_name
from reid_ros.fusion.moment import Moment
from reid_ros.labels import LABELS
from reid_ros.models.bundle import load_models
from reid_ros.perception.boxed_frame import BoxedFrame
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.own_boxes import road_users
from reid_ros.settings import read_settings, settings_from
from reid_ros.troubles import Level, Persistence, Troubles

__all__ = ["InputError", "Vehicle", "VehicleTracker"]
# A trouble is logged once it is found at two looks in a row.
_LOOK_UPDATES = 10


@dataclass(frozen=True)
class Vehicle:
    """One real vehicle. Position, velocity, heading and size are None without calibration."""

    id: int
    label: str
    existence_probability: float
    position: tuple[float, ...] | None
    """x and y of its centre, in metres in the map frame."""
    velocity: tuple[float, ...] | None
    heading: float | None
    """Radians from east towards north."""
    size: tuple[float, ...] | None
    """Length, width and height."""
    boxes: dict[str, tuple[float, ...]]
    """By camera: x, y, width and height in this call's picture."""
    absorbed_ids: tuple[int, ...]


class VehicleTracker:
    """Takes a cameras file, a settings file or a dict of settings, and a bundle's folder."""

    def __init__(
        self,
        cameras: str | Path | None = None,
        config: str | Path | Mapping[str, Any] | None = None,
        models: str | Path | None = None,
    ) -> None:
        if isinstance(config, Mapping):
            settings = settings_from(config, "config")
        else:
            settings = read_settings(_path(config))
        self._site = Site(read_cameras_file(_path(cameras)))
        self._site.expects_calibration = False
        self._pipeline = Pipeline(settings, load_models(_path(models)), ahead=False)
        self._stamps_ns: dict[str, int] = {}
        self._logged, self._persistence = Troubles(), Persistence(2)
        self._updates = 0
        self.moment: Moment | None = None
        """The last list as arrays, with covariances and the evidence for each merge."""

    def update(
        self,
        pictures: Mapping[str, Pixels],
        stamp_ns: int,
        poses: Mapping[str, Sequence[float]] | None = None,
        boxes: Mapping[str, Iterable[Sequence[float | str]]] | None = None,
    ) -> list[Vehicle]:
        """The merged list, after the BGR `pictures` that cameras took at that time.

        `poses` has x, y, z, qx, qy, qz and qw of each moving camera's optical frame in the map.
        `boxes` has the rows of your own detector: x, y, width, height, score and class.
        A call that raises InputError changes nothing.
        """
        if not isinstance(pictures, Mapping) or not pictures:
            raise InputError("pictures must be a dict such as {'north': picture}, and not empty.")
        if not isinstance(stamp_ns, Integral) or not 0 <= stamp_ns < 2**63:
            raise InputError(f"stamp_ns is {stamp_ns!r}, but must be whole nanoseconds from 0 up.")
        stamp_ns = int(stamp_ns)
        for camera, picture in pictures.items():
            self._check_camera(camera, stamp_ns)
            _check_picture(camera, picture)
        placed = {camera: self._pose(camera, values) for camera, values in (poses or {}).items()}
        if not isinstance(boxes, Mapping | None) or (boxes or {}).keys() - pictures.keys():
            raise InputError("boxes must be a dict such as {'north': rows}, of pictures' cameras.")
        own = {c: _detections(c, rows, self._logged.note) for c, rows in (boxes or {}).items()}
        for camera, pose in placed.items():
            self._site.add_pose(camera, pose, stamp_ns)
        self._stamps_ns |= dict.fromkeys(pictures, stamp_ns)
        now_ns = max(self._stamps_ns.values())
        frames = [
            Frame(camera, stamp_ns, now_ns, self._site.geometry(camera, stamp_ns), _kept(picture))
            for camera, picture in pictures.items()
        ]
        frames = [
            BoxedFrame(**vars(f), boxes=own[f.camera]) if f.camera in own else f for f in frames
        ]
        for _, report in self._pipeline.reports(frames):
            self._pipeline.fusion.add(report, now_ns)
        moments = self._pipeline.fusion.advance(now_ns, flush=True)
        self.moment = moments[-1] if moments else None
        if self._updates % _LOOK_UPDATES == 0:
            self._logged.add(*self._persistence.lasting(self._pipeline.troubles(self._site)))
        self._updates += 1
        return _vehicles(self.moment) if self.moment else []

    @property
    def warnings(self) -> list[str]:
        """What is wrong with the cameras now. One that can't be right gives no positions."""
        troubles = self._pipeline.troubles(self._site)
        return [str(trouble) for trouble in troubles if trouble.level > Level.NOTE]

    def close(self) -> None:
        """Ends the background work."""
        self._pipeline.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_camera(self, camera: object, stamp_ns: int) -> None:
        if not isinstance(camera, str) or not camera:
            raise InputError(f"a camera's name must be text, such as 'north', and not {camera!r}.")
        # A misspelt name would silently count as uncalibrated.
        if (known := self._site.file.cameras) and camera not in known:
            raise InputError(f"the cameras file: {unknown_name('camera', camera, list(known))}")
        if stamp_ns <= (last_ns := self._stamps_ns.get(camera, -1)):
            raise InputError(
                f"{camera}: stamp_ns is {stamp_ns}, but its last picture's was {last_ns}. "
                "Stamps must rise. Make a new tracker for another recording."
            )

    def _pose(self, camera: str, values: Sequence[float]) -> Pose:
        entry = self._site.file.cameras.get(camera)
        if not (entry and entry.k) or entry.translation or entry.homography:
            raise InputError(
                f"{camera}: to take a pose, it needs k in the cameras file, "
                "and neither a pose nor a homography there."
            )
        try:
            x, y, z, qx, qy, qz, qw = map(float, values)
            valid = math.isfinite(x + y + z) and abs(math.hypot(qx, qy, qz, qw) - 1) <= 0.01
        except (TypeError, ValueError):
            valid = False
        if not valid:
            raise InputError(f"{camera}: a pose is x, y, z and a unit quaternion qx, qy, qz, qw.")
        return Pose.from_quaternion((x, y, z), (qx, qy, qz, qw))


def _path(given: str | Path | None) -> Path | None:
    return Path(given).expanduser() if given else None


def _kept(picture: Pixels) -> Callable[[], Pixels]:
    """A copy, since background checks may still read it when the caller refills its buffer."""
    copy = np.array(picture, order="C")
    return lambda: copy


def _detections(
    camera: str, rows: Iterable[Sequence[float | str]], note: Callable[[str], None]
) -> Detections:
    try:
        boxes = [
            (float(x), float(y), float(w), float(h), float(score), _class_id(kind))
            for x, y, w, h, score, kind in rows
        ]
    except (TypeError, ValueError):
        raise InputError(
            f"{camera}: each box must be x, y, width, height, score and class, as in "
            "(412, 230, 96, 54, 0.9, 'car')."
        ) from None
    return road_users(boxes, camera, note)


def _class_id(kind: float | str) -> str:
    """A tensor's own text is `tensor(2.)`."""
    return kind if isinstance(kind, str) else f"{float(kind):g}"


def _check_picture(camera: str, picture: object) -> None:
    if picture is None:
        raise InputError(f"{camera}: the picture is None. Has its video ended, or a read failed?")
    if not isinstance(picture, np.ndarray):
        raise InputError(f"{camera}: the picture is a {type(picture).__name__}, not a NumPy array.")
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3:
        raise InputError(
            f"{camera}: the picture is {picture.dtype} of shape {picture.shape}, but must be "
            "uint8 of shape (height, width, 3) in BGR order, as OpenCV reads it."
        )
    height, width, _ = picture.shape
    if not picture.size or max(width, height) > MAX_IMAGE_SIDE_PX:
        raise InputError(
            f"{camera}: the picture is {width}x{height}, but a side must be from 1 to "
            f"{MAX_IMAGE_SIDE_PX} pixels."
        )


def _vehicles(moment: Moment) -> list[Vehicle]:
    listed, seen = moment.vehicles, moment.observations
    boxes: dict[int, dict[str, tuple[float, ...]]] = {id_: {} for id_ in listed.ids.tolist()}
    for id_, camera, box in zip(seen.vehicle_ids, seen.cameras, seen.boxes.tolist(), strict=True):
        boxes[id_][moment.cameras[camera]] = tuple(box)
    vehicles = []
    for row, id_ in enumerate(boxes):
        x, y, vx, vy = listed.states[row].tolist()
        placed = not math.isnan(x)
        vehicle = Vehicle(
            id=id_,
            label=LABELS[listed.labels[row]],
            existence_probability=float(listed.existence[row]),
            position=(x, y) if placed else None,
            velocity=(vx, vy) if placed else None,
            heading=float(listed.headings[row]) if placed else None,
            size=tuple(listed.sizes[row].tolist()) if placed else None,
            boxes=boxes[id_],
            absorbed_ids=moment.absorbed.get(id_, ()),
        )
        vehicles.append(vehicle)
    return vehicles
