"""A vehicle's pose from NavSatFix and Imu, for those that publish no pose on tf."""

from dataclasses import dataclass

import numpy as np
from pymap3d import enu2geodetic, geodetic2enu

from reid_ros.cameras.cameras_file import Origin
from reid_ros.cameras.message_fields import Message, pose_of, stamp_ns
from reid_ros.cameras.pose import IDENTITY, Pose
from reid_ros.cameras.pose_history import PoseHistory
from reid_ros.core.arrays import Floats

_UNKNOWN_SIGMA_M = 2.0
# Since Jazzy a status that the driver never set is -2, and such a fix is a good one.
_NO_FIX = -1
_ON_THE_GROUND = ("base_footprint", "base_link")


def east_north(latitude: float, longitude: float, origin: Origin) -> Floats:
    """Metres from the origin, on the plane that touches the WGS 84 ellipsoid there."""
    return np.array(geodetic2enu(latitude, longitude, 0, origin.latitude, origin.longitude, 0)[:2])


def degrees_of(places: Floats, origin: Origin) -> Floats:
    """(N, 2) metres east and north to latitudes and longitudes, to about a centimetre."""
    found = enu2geodetic(*places.T, np.zeros(len(places)), origin.latitude, origin.longitude, 0)
    return np.column_stack(found[:2]).round(7)


@dataclass
class Navigation:
    """One vehicle's, by the first antenna and the first Imu that are heard.

    The Imu's orientation is in east-north-up, as REP 145 has it.
    """

    antenna_frame: str = ""
    imu_frame: str = ""
    position_sigma_m: float = 0.0
    rotation_sigma_rad: float = 0.0

    def __post_init__(self) -> None:
        self._history = PoseHistory()

    def add_fix(self, fix: Message, origin: Origin) -> None:
        frame, degrees = fix.header.frame_id.lstrip("/"), [fix.latitude, fix.longitude]
        valid = fix.status.status != _NO_FIX and np.isfinite(degrees).all() and any(degrees)
        if valid and self.antenna_frame in ("", frame):
            place = np.append(east_north(fix.latitude, fix.longitude, origin), 0)
            self._history.add("map", "antenna", Pose(place, np.eye(3)), stamp_ns(fix.header.stamp))
            self.antenna_frame = frame
            variance = max(fix.position_covariance[0], fix.position_covariance[4])
            self.position_sigma_m = float(np.sqrt(variance)) if variance > 0 else _UNKNOWN_SIGMA_M

    def add_imu(self, imu: Message) -> None:
        turn, frame = pose_of(None, imu.orientation), imu.header.frame_id.lstrip("/")
        # A first variance of -1 says that the sensor has no orientation.
        if turn and imu.orientation_covariance[0] >= 0 and self.imu_frame in ("", frame):
            self._history.add("map", "imu", turn, stamp_ns(imu.header.stamp))
            self.imu_frame = frame
            self.rotation_sigma_rad = float(np.sqrt(max(imu.orientation_covariance[8], 0)))

    def age_s(self, stamp: int) -> float:
        return self._history.age_s("antenna", stamp)

    def pose(self, frame: str, mounts: PoseHistory, stamp: int, ground_m: float) -> Pose | None:
        """Of a frame that `mounts` ties to the Imu and to the vehicle's base.

        A fix's altitude is metres off, so the base is put on the ground instead.
        """
        antenna, turn = (self._history.pose(name, "map", stamp) for name in ("antenna", "imu"))
        mount = mounts.pose(frame, self.imu_frame, stamp)
        names = [n for leaf in _ON_THE_GROUND for n in sorted(mounts.frames()) if n.endswith(leaf)]
        base = next(filter(None, (mounts.pose(n, self.imu_frame, stamp) for n in names)), None)
        if not (antenna and turn and mount and base):
            return None
        lever = mounts.pose(self.antenna_frame, self.imu_frame, stamp) or IDENTITY
        place = antenna.translation - (turn @ lever).translation
        place[2] = ground_m - (turn @ base).translation[2]
        return Pose(place, turn.rotation) @ mount
