"""Looks up cameras' poses in the map, from tf or from satellite navigation."""

import math
import re
from collections import defaultdict
from dataclasses import replace

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.map_frame import map_frame, offered_by
from reid_ros.cameras.message_fields import Message, pose_of, stamp_ns
from reid_ros.cameras.navigation import Navigation
from reid_ros.cameras.pose import Pose
from reid_ros.cameras.pose_history import PoseHistory

_PATIENCE_NS = 5_000_000_000
# How hard a vehicle may brake and steer while nothing is heard of it.
_ACCELERATION_MPS2, _TURNING_RADPS2 = 2.0, 0.1


class NoPoseError(Exception):
    """Its text names the cause and the way out."""


class AmbiguousPoseError(NoPoseError):
    """A pose is given, and can't be the right one."""


class Extrinsics:
    def __init__(self, file: CamerasFile) -> None:
        self.frame = file.frame
        """The map's. Unless the file states it, that may be the tf tree's only root."""
        self._file = file
        self._trees: dict[str, PoseHistory] = {"": PoseHistory()}
        self._navigations = defaultdict[str, Navigation](Navigation)
        self._users = defaultdict[tuple[str, str], dict[str, int]](dict)
        """For a tree's frame, the cameras that name it, and when each last did."""
        self._first_ns = self._now_ns = 0

    def add_transforms(self, topic: str, message: Message) -> None:
        """Each namespace's tf is a tree of its own, since two cars may use the same frame names."""
        namespace, _, leaf = topic.rpartition("/")
        tree = self._trees.setdefault(namespace.strip("/"), PoseHistory())
        for link in message.transforms:
            if pose := pose_of(link.transform.translation, link.transform.rotation):
                parent, child = link.header.frame_id.lstrip("/"), link.child_frame_id.lstrip("/")
                if leaf == "tf_static":
                    tree.add_static(parent, child, pose, self._now_ns - self._first_ns)
                else:
                    tree.add(parent, child, pose, stamp_ns(link.header.stamp))

    def add_fix(self, vehicle: str, fix: Message) -> None:
        navigation = self._navigations[vehicle]
        if self._file.origin:
            navigation.add_fix(fix, self._file.origin)

    def add_imu(self, vehicle: str, imu: Message) -> None:
        self._navigations[vehicle].add_imu(imu)

    def add_link(self, frame: str, pose: Pose, stamp: int) -> None:
        """Straight from the map."""
        self._trees[""].add(self._file.frame, frame, pose, stamp)

    def posed(
        self, geometry: CameraGeometry, camera: str, frame: str, stamp: int
    ) -> CameraGeometry:
        """From the innermost namespace whose tf has the frame, or else by satellite."""
        self._first_ns, self._now_ns = self._first_ns or stamp, stamp
        parts = camera.split("/")
        namespaces = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
        trees = {name: self._trees[name] for name in namespaces if name in self._trees}
        self.frame = self._map_frame()
        for namespace, tree in trees.items():
            if pose := tree.pose(frame, self.frame, stamp):
                self._require_own(namespace, frame, camera, stamp)
                carrier = tree.carrier(frame)
                carrier = carrier and f"{namespace}/{carrier}".lstrip("/")
                found = replace(geometry, pose=pose, carrier=geometry.carrier or carrier)
                return _aged(found, tree.age_s(frame, stamp))
        for vehicle in filter(self._navigations.__contains__, (parts[0], "")):
            navigation = self._navigations[vehicle]
            for tree in trees.values():
                if pose := navigation.pose(frame, tree, stamp, self._file.ground_height):
                    found = replace(
                        geometry,
                        pose=pose,
                        carrier=geometry.carrier or vehicle or "vehicle",
                        position_sigma_m=navigation.position_sigma_m,
                        rotation_sigma_rad=navigation.rotation_sigma_rad,
                    )
                    return _aged(found, navigation.age_s(stamp))
        raise NoPoseError(f"It has no pose for frame '{frame}' in '{self.frame}'. {self._remedy()}")

    def _map_frame(self) -> str:
        file, early = self._file, abs(self._now_ns - self._first_ns) < _PATIENCE_NS
        placed = any(entry.pose or entry.homography for entry in file.cameras.values())
        stated = file.frame if placed or "frame" in file.model_fields_set else ""
        return map_frame(stated, () if stated else offered_by(self._trees.values(), early))

    def _require_own(self, namespace: str, frame: str, camera: str, stamp: int) -> None:
        users = self._users[namespace, frame]
        users[camera] = stamp
        others = [
            other
            for other, at_ns in users.items()
            if _rig(other) != _rig(camera) and abs(stamp - at_ns) < _PATIENCE_NS
        ]
        if others:
            raise AmbiguousPoseError(
                f"Its pose is ambiguous. It and {others[0]} share the frame '{frame}', so tf can't "
                "tell where each is. Give each its own frame_id, or its pose in the cameras file."
            )
        if contested := self._trees[namespace].contested(frame, stamp):
            raise AmbiguousPoseError(
                f"Its pose is ambiguous. Two senders on tf give the frame '{contested}' different "
                "poses. Give each camera its own frame_id, or its pose in the cameras file."
            )

    def _remedy(self) -> str:
        remedy = "Publish it on /tf_static, or give it in the cameras file."
        roots = sorted({root for tree in self._trees.values() for root in tree.roots()})
        if roots and self.frame not in roots:
            remedy += f" tf starts at {', '.join(roots[:4])}: if that is the map, set frame there."
        if self._navigations:
            remedy += (
                " A pose from NavSatFix and Imu needs the cameras file's origin, a fix whose "
                "status isn't NO_FIX, and tf from base_link to the camera and to the Imu."
            )
        return remedy


def _rig(camera: str) -> str:
    """ROS gives both eyes of a stereo camera the left one's frame."""
    return re.sub(r"(?<=[/_])(left|right)$|^(left|right)$", "", camera)


def _aged(geometry: CameraGeometry, age_s: float) -> CameraGeometry:
    if not age_s:
        return geometry
    return replace(
        geometry,
        position_sigma_m=math.hypot(geometry.position_sigma_m, _ACCELERATION_MPS2 * age_s**2 / 2),
        rotation_sigma_rad=math.hypot(geometry.rotation_sigma_rad, _TURNING_RADPS2 * age_s**2 / 2),
    )
