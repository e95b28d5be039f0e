"""Reports that are malformed, and that nothing can be computed from.

Comparisons are written so that NaN fails them.
"""

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats, Floats32
from reid_ros.core.limits import MAX_BOXES_PER_IMAGE, MAX_DESCRIPTOR_WIDTH, MAX_IMAGE_SIDE_PX
from reid_ros.core.report import CameraReport, Descriptors
from reid_ros.labels import LABELS, UNKNOWN_VIEWPOINT, VIEWPOINTS

_LABELS, _VIEWPOINTS = {*range(len(LABELS))}, {UNKNOWN_VIEWPOINT, *range(len(VIEWPOINTS))}
_MAX_NAME = 256
_MAX_DESCRIPTOR_SCALE = 1e3
# ROS counts seconds in 31 bits, and the list's time must be able to go on.
_MAX_TIME_S = 2**31 - 10**6
_MIN_BOX_PX = 1e-4
# More than any map of the Earth needs.
_MAX_MAP_M = 1e8
_MAX_HEIGHT_M = 1e4
_FOCAL_RANGE_PX = (1e-3, 1e9)
_MAX_DISTORTION = 1e6


def invalidity(report: CameraReport) -> str | None:
    """Why the report can't be true, if it can't."""
    if max(len(report.camera), len(report.geometry.carrier)) > _MAX_NAME:
        return f"its name or its carrier's is over {_MAX_NAME} characters long"
    if not abs(report.stamp_ns / 1e9 + report.geometry.clock_offset_s) < _MAX_TIME_S:
        return "its stamp or its clock offset is out of range"
    return (
        _of_boxes(report)
        or _of_geometry(report.geometry)
        or _of_descriptors(report.coarse)
        or _of_descriptors(report.fine)
    )


def _of_boxes(report: CameraReport) -> str | None:
    found, geometry = report.detections, report.geometry
    if len(found) > MAX_BOXES_PER_IMAGE:
        return f"it has over {MAX_BOXES_PER_IMAGE} boxes"
    if not 0 < report.even_score < 1:
        return "even_score is not between 0 and 1"
    if not len(found):
        return None
    # A detector may draw the whole of a vehicle that the image shows a part of.
    reach = 4 * (max(geometry.width, geometry.height) or MAX_IMAGE_SIDE_PX)
    if not (_within(found.boxes, reach) and found.boxes[:, 2:].min() >= _MIN_BOX_PX):
        return "a box is not finite, has no area, or lies far outside the image"
    if not all(0 <= score <= 1 for score in found.scores.tolist()):
        return "a score is not between 0 and 1"
    if not _LABELS.issuperset(found.labels.tolist()):
        return "a label is unknown"
    if not _VIEWPOINTS.issuperset(report.viewpoints.tolist()):
        return "a viewpoint is unknown"
    if len(set(report.track_ids.tolist())) < len(found):
        return "two boxes share a track id"
    return None


def _of_geometry(geometry: CameraGeometry) -> str | None:
    sides = geometry.width, geometry.height
    if not int(geometry.calibrated) <= min(sides) <= max(sides) <= MAX_IMAGE_SIDE_PX:
        return f"its image has no size, or a side of over {MAX_IMAGE_SIDE_PX} pixels"
    lengths = geometry.ground_height_m, geometry.position_sigma_m, geometry.rotation_sigma_rad
    if not all(abs(length) <= _MAX_HEIGHT_M for length in lengths):
        return "its ground height or its pose's covariance is not finite, or absurd"
    if lens := geometry.lens:
        low, high = _FOCAL_RANGE_PX
        focused = min(lens.k[0, 0], lens.k[1, 1]) >= low and all(
            abs(term) <= high for term in lens.k.ravel().tolist()
        )
        if not (focused and all(abs(term) <= _MAX_DISTORTION for term in lens.d)):
            return "its lens is not finite, or absurd"
    if not geometry.calibrated:
        return None
    try:
        with np.errstate(all="ignore"):
            x, y, above = geometry.origin.tolist()
    except np.linalg.LinAlgError:
        return "its homography is singular"
    if not (abs(x) <= _MAX_MAP_M and abs(y) <= _MAX_MAP_M and abs(above) <= _MAX_MAP_M):
        return "its pose or its homography is not finite, or puts it off the Earth"
    return None


def _of_descriptors(descriptors: Descriptors) -> str | None:
    if descriptors.values.shape[1] > MAX_DESCRIPTOR_WIDTH:
        return f"its descriptors have over {MAX_DESCRIPTOR_WIDTH} values"
    if descriptors.values.size and not _within(descriptors.scales, _MAX_DESCRIPTOR_SCALE):
        return "a descriptor is not finite, or absurd"
    return None


def _within(values: Floats | Floats32, limit: float) -> bool:
    return bool(np.abs(values).max(initial=0) <= limit)
