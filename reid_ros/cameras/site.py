"""Every camera's geometry, from CameraInfo and tf, with the cameras file on top."""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reid_ros.cameras.cameras_file import CameraEntry, CamerasFile
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.message_fields import Message, geometry_of, pose_of, stamp_ns
from reid_ros.cameras.navigation import Navigation
from reid_ros.cameras.pose import IDENTITY, Pose
from reid_ros.cameras.pose_history import PoseHistory
from reid_ros.cameras.topics import CAMERA_INFO, FIX, IMU, TRANSFORMS, camera_name
from reid_ros.errors import InputError, unknown_name

_PATIENCE_NS = 5_000_000_000
_UPWARDS = 0.3
_SENSOR_NAMES = ("gps", "gnss", "imu", "ins", "navsat", "sensing", "sensors", "ublox")
_log = logging.getLogger(__name__)


class Site:
    def __init__(self, file: CamerasFile | None = None, uncalibrated: bool = False) -> None:
        self.file = file or CamerasFile(cameras={})
        self.expects_calibration = True
        """Whether a camera without a lens is worth a warning."""
        self.readers: dict[str, Callable[[str, Message], None]] = {
            CAMERA_INFO: self.add_camera_info,
            TRANSFORMS: self.add_transforms,
            FIX: self.add_fix,
            IMU: self.add_imu,
        }
        """For each type of message that bears on geometry, what takes its topic and a message."""
        self._navigations = defaultdict[str, Navigation](Navigation)
        self.uncalibrated = uncalibrated
        self._infos: dict[str, Message] = {}
        self._trees: dict[str, PoseHistory] = {"": PoseHistory()}
        self.faults: dict[str, str] = {}
        """What each camera has lacked for a while."""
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

    def add_fix(self, topic: str, fix: Message) -> None:
        navigation = self._navigations[_vehicle_of(topic)]
        if self.file.origin:
            navigation.add_fix(fix, self.file.origin)

    def add_imu(self, topic: str, imu: Message) -> None:
        self._navigations[_vehicle_of(topic)].add_imu(imu)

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
            geometry = _overridden(geometry, entry.rectified() if rectified else entry)
        if self.uncalibrated:
            return replace(geometry, lens=None, pose=None, homography=None)
        if geometry.lens:
            frame = (frame_id or (info.header.frame_id if info else "") or camera).lstrip("/")
            geometry, fault = self._posed(geometry, camera, frame, stamp)
        if geometry.lens or self.expects_calibration:
            self._note(camera, stamp, None if geometry.calibrated else fault)
        return replace(geometry, ground_height_m=self.file.ground_height)

    def _posed(
        self, geometry: CameraGeometry, camera: str, frame: str, stamp: int
    ) -> tuple[CameraGeometry, str]:
        """The geometry with its pose, and what to say if it has none."""
        entry, turn = self.file.cameras.get(camera), geometry.pose or IDENTITY
        if entry and entry.pose:
            found = replace(geometry, pose=entry.pose)
        else:
            found = self._looked_up(replace(geometry, pose=None), camera, frame, stamp)
        if found.pose is None:
            remedy = "Publish it on /tf_static, or give it in the cameras file."
            if self._navigations:
                remedy += (
                    " A pose from NavSatFix and Imu needs the cameras file's origin, "
                    "and tf from base_link to the camera and to the Imu."
                )
            return found, f"no pose for frame '{frame}' in '{self.file.frame}'. {remedy}"
        # No traffic camera looks upwards while lying on its side. A body frame would seem to.
        _, y_up, z_up = found.pose.rotation[2]
        if z_up > _UPWARDS and abs(y_up) < _UPWARDS:
            return replace(found, pose=None), (
                f"'{frame}' is posed like a body frame (x ahead, z up), not an optical frame "
                "(z ahead, y down). Turn it by the quaternion x, y, z, w = -0.5, 0.5, -0.5, 0.5."
            )
        return replace(found, pose=found.pose @ turn), ""

    def _looked_up(
        self, geometry: CameraGeometry, camera: str, frame: str, stamp: int
    ) -> CameraGeometry:
        """From the innermost namespace whose tf has the frame, or else by satellite."""
        parts = camera.split("/")
        namespaces = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
        trees = {name: self._trees[name] for name in namespaces if name in self._trees}
        for namespace, tree in trees.items():
            if pose := tree.pose(frame, self.file.frame, stamp):
                carrier = tree.carrier(frame)
                carrier = carrier and f"{namespace}/{carrier}".lstrip("/")
                return replace(geometry, pose=pose, carrier=geometry.carrier or carrier)
        for vehicle in filter(self._navigations.__contains__, (parts[0], "")):
            navigation = self._navigations[vehicle]
            for tree in trees.values():
                if pose := navigation.pose(frame, tree, stamp, self.file.ground_height):
                    return replace(
                        geometry,
                        pose=pose,
                        carrier=geometry.carrier or vehicle or "vehicle",
                        position_sigma_m=navigation.position_sigma_m,
                        rotation_sigma_rad=navigation.rotation_sigma_rad,
                    )
        return geometry

    def _note(self, camera: str, stamp: int, fault: str | None) -> None:
        if fault is None:
            self._lacking_since_ns.pop(camera, None)
            self.faults.pop(camera, None)
            return
        since_ns = min(self._lacking_since_ns.get(camera, stamp), stamp)  # A bag may have looped.
        self._lacking_since_ns[camera] = since_ns
        if stamp - since_ns >= _PATIENCE_NS:
            if self.faults.get(camera) != fault:
                _log.warning("%s: %s Until then it counts as uncalibrated.", camera, fault)
            self.faults[camera] = fault


def _vehicle_of(topic: str) -> str:
    """The first name of a topic such as /car1/gps/fix. A lone vehicle's /gps/fix has none."""
    first, _, rest = topic.strip("/").partition("/")
    return first if rest and first not in _SENSOR_NAMES else ""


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
