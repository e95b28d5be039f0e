"""Every camera's geometry, from CameraInfo and tf, with the cameras file on top."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reid_ros.cameras.cameras_file import CameraEntry, CamerasFile
from reid_ros.cameras.extrinsics import AmbiguousPoseError, Extrinsics, NoPoseError
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.message_fields import Message, geometry_of
from reid_ros.cameras.pose import IDENTITY, Pose
from reid_ros.cameras.routing import Routes
from reid_ros.cameras.topics import FIX
from reid_ros.errors import InputError, unknown_name
from reid_ros.troubles import Level, Trouble

_NO_LENS = "It has no CameraInfo with a lens. Publish it, or give it in the cameras file."
_RECENT_FRAMES, _LACKING_SHARE = 20, 0.3


@dataclass
class _Lack:
    """Of a camera's calibration, which may come and go from frame to frame."""

    frames: int = 0
    share: float = 0.0
    """Of its recent frames."""
    latest: Trouble | None = None

    def note(self, trouble: Trouble | None) -> None:
        self.frames += 1
        self.share += (bool(trouble) - self.share) / min(self.frames, _RECENT_FRAMES)
        self.latest = trouble or self.latest


class Site:
    def __init__(self, file: CamerasFile | None = None, uncalibrated: bool = False) -> None:
        self.file = file or CamerasFile()
        self.uncalibrated = uncalibrated
        self.expects_calibration = True
        """Whether a camera without a lens is worth a warning."""
        self.extrinsics = Extrinsics(self.file)
        self._infos: dict[str, Message] = {}
        self._lacks: dict[str, _Lack] = {}

    def require_known(self, cameras: list[str]) -> None:
        """A misspelt name in the cameras file would leave its camera without the override."""
        unused = sorted(self.file.cameras.keys() - cameras)
        if unused and (missing := sorted(set(cameras) - self.file.cameras.keys())):
            raise InputError(f"the cameras file: {unknown_name('camera', unused[0], missing)}")

    def readers(
        self, routes: Routes, types: Mapping[str, str]
    ) -> dict[str, Callable[[Message], None]]:
        """For each topic that bears on geometry, what takes its messages."""
        poses = self.extrinsics
        return {
            **{topic: partial(self.add_camera_info, name) for name, topic in routes.lenses.items()},
            **{topic: partial(poses.add_transforms, topic) for topic in routes.transforms},
            **{
                topic: partial(poses.add_fix if types[topic] == FIX else poses.add_imu, vehicle)
                for topic, vehicle in routes.navigation.items()
            },
        }

    def add_camera_info(self, camera: str, info: Message) -> None:
        self._infos[camera] = info

    def add_pose(self, camera: str, pose: Pose, stamp: int) -> None:
        """The pose in the map of a moving camera whose frame has the camera's name."""
        self.extrinsics.add_link(camera, pose, stamp)

    def troubles(self) -> list[Trouble]:
        """What keeps cameras from being calibrated, in many of their recent frames."""
        lacks = self._lacks.values()
        return [lack.latest for lack in lacks if lack.latest and lack.share > _LACKING_SHARE]

    def geometry(
        self, camera: str, stamp: int, frame_id: str = "", rectified: bool = False
    ) -> CameraGeometry:
        """What is known by now of the camera at that stamp. Its size is 0 if that is unknown."""
        entry, info = self.file.cameras.get(camera), self._infos.get(camera)
        geometry, trouble = CameraGeometry(0, 0), None
        if self.expects_calibration and not (entry and entry.url):
            trouble = Trouble(_NO_LENS, camera)
        if info is not None and not (entry and (entry.k or entry.homography)):
            try:
                geometry = geometry_of(info, rectified)
            except InputError as error:
                trouble = Trouble(str(error), camera)
        if entry:
            geometry = _overridden(geometry, entry.rectified() if rectified else entry)
        if self.uncalibrated:
            return geometry.uncalibrated()
        if geometry.lens:
            frame = (frame_id or (info.header.frame_id if info else "") or camera).lstrip("/")
            try:
                geometry = self._posed(geometry, camera, frame, stamp)
            except NoPoseError as error:
                level = Level.ERROR if isinstance(error, AmbiguousPoseError) else Level.WARNING
                geometry, trouble = replace(geometry, pose=None), Trouble(str(error), camera, level)
        self._lacks.setdefault(camera, _Lack()).note(None if geometry.calibrated else trouble)
        return replace(geometry, ground_height_m=self.file.ground_height)

    def _posed(
        self, geometry: CameraGeometry, camera: str, frame: str, stamp: int
    ) -> CameraGeometry:
        entry, turn = self.file.cameras.get(camera), geometry.pose or IDENTITY
        if entry and entry.pose:
            return replace(geometry, pose=entry.pose @ turn)
        found = self.extrinsics.posed(geometry, camera, frame, stamp)
        return replace(found, pose=found.pose and found.pose @ turn)


def _overridden(geometry: CameraGeometry, entry: CameraEntry) -> CameraGeometry:
    sized = geometry.resized(entry.width or geometry.width, entry.height or geometry.height)
    return replace(
        sized,
        lens=None if entry.homography else entry.lens or sized.lens,
        homography=np.reshape(entry.homography, (3, 3)) if entry.homography else None,
        carrier=entry.carrier,
        clock_offset_s=entry.clock_offset_s,
        ignore=tuple(np.array(polygon) for polygon in entry.ignore),
    )
