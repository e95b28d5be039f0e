"""Every camera's geometry, from CameraInfo and tf, with the cameras file on top."""

import logging
from dataclasses import replace

import numpy as np

from reid_ros.cameras.cameras_file import CameraEntry, CamerasFile
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.message_fields import Message, geometry_of, pose_of, stamp_ns
from reid_ros.cameras.pose import IDENTITY, Pose
from reid_ros.cameras.pose_history import PoseHistory
from reid_ros.cameras.topics import camera_name
from reid_ros.errors import InputError, unknown_name

_PATIENCE_NS = 5_000_000_000
_log = logging.getLogger(__name__)


class Site:
    def __init__(self, file: CamerasFile | None = None, uncalibrated: bool = False) -> None:
        self.file = file or CamerasFile(cameras={})
        self.faults: dict[str, str] = {}
        """For each camera that has lacked its calibration for a while, why."""
        self._uncalibrated = uncalibrated
        self._infos: dict[str, Message] = {}
        self._trees: dict[str, PoseHistory] = {"": PoseHistory()}
        self._lacking_since_ns: dict[str, int] = {}

    def require_known(self, cameras: list[str]) -> None:
        """A misspelt name in the cameras file would leave its camera without the override."""
        unused = sorted(self.file.cameras.keys() - cameras)
        if unused and (missing := sorted(set(cameras) - self.file.cameras.keys())):
            raise InputError(f"the cameras file: {unknown_name('camera', unused[0], missing)}")

    def add_camera_info(self, topic: str, info: Message) -> None:
        self._infos[camera_name(topic)] = info

    def add_transforms(self, topic: str, message: Message) -> None:
        """Each namespace's tf is a tree of its own, since two cars may use the same frame names."""
        namespace, _, leaf = topic.rpartition("/")
        tree = self._trees.setdefault(namespace.strip("/"), PoseHistory())
        for link in message.transforms:
            if pose := pose_of(link.transform.translation, link.transform.rotation):
                stamp = None if leaf == "tf_static" else stamp_ns(link.header.stamp)
                parent, child = link.header.frame_id.lstrip("/"), link.child_frame_id.lstrip("/")
                tree.add(parent, child, pose, stamp)

    def add_pose(self, camera: str, pose: Pose, stamp: int) -> None:
        """The pose in the map of a moving camera whose frame has the camera's name."""
        self._trees[""].add(self.file.frame, camera, pose, stamp)

    def geometry(
        self, camera: str, stamp: int, frame_id: str = "", rectified: bool = False
    ) -> CameraGeometry:
        """What is known by now of the camera at that stamp. Its size is 0 if that is unknown."""
        entry, info = self.file.cameras.get(camera), self._infos.get(camera)
        geometry = CameraGeometry(0, 0)
        fault = "no CameraInfo with a lens. Publish it, or give it in the cameras file."
        if info is not None and not (entry and (entry.k or entry.homography)):
            try:
                geometry = geometry_of(info, rectified)
            except InputError as error:
                fault = str(error)
        if entry:
            geometry = _overridden(geometry, entry)
        if self._uncalibrated:
            return replace(geometry, lens=None, pose=None, homography=None)
        if geometry.lens:
            frame = (frame_id or (info.header.frame_id if info else "") or camera).lstrip("/")
            fixed = entry.pose if entry else None
            pose, carrier = (fixed, "") if fixed else self._look_up(camera, frame, stamp)
            geometry = replace(
                geometry,
                pose=pose and pose @ (geometry.pose or IDENTITY),
                carrier=geometry.carrier or carrier,
            )
            fault = (
                f"no pose for frame '{frame}' in '{self.file.frame}'. "
                "Publish it on /tf_static, or give it in the cameras file."
            )
        self._note(camera, stamp, None if geometry.calibrated else fault)
        return replace(geometry, ground_height_m=self.file.ground_height)

    def _look_up(self, camera: str, frame: str, stamp: int) -> tuple[Pose | None, str]:
        """The frame's pose and carrier, from the innermost namespace whose tf has them."""
        parts = camera.split("/")
        for depth in range(len(parts), -1, -1):
            namespace = "/".join(parts[:depth])
            tree = self._trees.get(namespace)
            if tree and (pose := tree.pose(frame, self.file.frame, stamp)):
                carrier = tree.carrier(frame)
                return pose, carrier and f"{namespace}/{carrier}".lstrip("/")
        return None, ""

    def _note(self, camera: str, stamp: int, fault: str | None) -> None:
        if fault is None:
            self._lacking_since_ns.pop(camera, None)
            self.faults.pop(camera, None)
        elif stamp - self._lacking_since_ns.setdefault(camera, stamp) >= _PATIENCE_NS:
            if self.faults.get(camera) != fault:
                _log.warning("%s: %s Until then it is matched by appearance.", camera, fault)
            self.faults[camera] = fault


def _overridden(geometry: CameraGeometry, entry: CameraEntry) -> CameraGeometry:
    sized = geometry.resized(entry.width, entry.height)
    return replace(
        sized,
        lens=None if entry.homography else entry.lens or sized.lens,
        homography=np.reshape(entry.homography, (3, 3)) if entry.homography else None,
        carrier=entry.carrier,
        clock_offset_s=entry.clock_offset_s,
        ignore=tuple(np.array(polygon) for polygon in entry.ignore),
    )
