"""Reads standard ROS messages by their fields, so that rclpy's and a bag's serve alike."""

from typing import Any

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import DISTORTION_MODELS, Lens
from reid_ros.cameras.pose import Pose
from reid_ros.errors import InputError

Message = Any


def stamp_ns(time: Message) -> int:
    return int(time.sec) * 10**9 + int(time.nanosec)


def pose_of(position: Message | None, orientation: Message) -> Pose | None:
    """None if it isn't a pose: not finite, or with a quaternion of zeros."""
    xyz = (position.x, position.y, position.z) if position else (0.0, 0.0, 0.0)
    xyzw = (orientation.x, orientation.y, orientation.z, orientation.w)
    return Pose.from_quaternion(xyz, xyzw) if any(xyzw) and np.isfinite(xyz + xyzw).all() else None


def geometry_of(info: Message, rectified: bool) -> CameraGeometry:
    """A CameraInfo's image size and lens. Its pose is the image's frame in the optical frame."""
    d, k, r, p = (
        np.array(getattr(info, name if hasattr(info, name) else name.upper()), float)  # ROS 1
        for name in "dkrp"
    )
    roi, binning = info.roi, (max(info.binning_x, 1), max(info.binning_y, 1))
    width, height = (
        (roi.width or info.width) // binning[0],
        (roi.height or info.height) // binning[1],
    )
    if not k[0] > 0:
        return CameraGeometry(width, height)
    turn, k = np.eye(3), k.reshape(3, 3)
    if rectified:
        d = d[:0]
        k = p.reshape(3, 4)[:, :3] if p[0] > 0 else k
        turn = r.reshape(3, 3).T if r.any() else turn
    model = info.distortion_model if not rectified and info.distortion_model else "plumb_bob"
    if model not in DISTORTION_MODELS:
        raise InputError(
            f"CameraInfo has the distortion model '{model}', not one of "
            f"{', '.join(DISTORTION_MODELS)}. Give the lens in the cameras file."
        )
    k[:2, 2] -= roi.x_offset, roi.y_offset
    lens = Lens(k, tuple(d.tolist()), model).scaled(1 / binning[0], 1 / binning[1])
    return CameraGeometry(width, height, lens, Pose(np.zeros(3), turn))
