"""The usual slips in a calibration or in boxes, each with the way to undo it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Floats
from reid_ros.labels import BICYCLE, CAR, LABELS, MOTORCYCLE, PEDESTRIAN
from reid_ros.plausibility.sizes import Sample

UNITS_M = {"feet": 0.3048, "centimetres": 0.01, "millimetres": 0.001, "kilometres": 1000.0}
NO_WORSE, _CLEARLY_BETTER = -0.125, 0.2
_DEGREE_M = 95_000.0
_OPTICAL = Rotation.from_quat((-0.5, 0.5, -0.5, 0.5)).as_matrix()
_FLIPPED = np.diag([1.0, -1, -1])
_IMAGE_SIZES = (
    *((416, 416), (640, 640), (640, 360), (640, 480), (960, 540)),
    *((1280, 720), (1920, 1080), (2560, 1440), (3840, 2160)),
)
# A principal point lies within a few hundredths of the image's middle.
_OFF_CENTRE, _ALIKE = 1.2, 1.08
_MANY_MOTORCYCLES = 15
_AS_COCO_91 = np.arange(len(LABELS))
_AS_COCO_91[[MOTORCYCLE, BICYCLE, CAR]] = CAR, PEDESTRIAN, BICYCLE


@dataclass(frozen=True)
class Slip:
    advice: str
    undone: Callable[[Sample], Sample]
    lead: float | None = None
    """Where more than the boxes' sizes points to it: how much better they must fit without it."""


def slips_of(geometry: CameraGeometry, outside: bool, labels: list[int]) -> Iterator[Slip]:
    """`outside` is whether boxes stick out of the image, and `labels` are the boxes'."""
    yield from _of_boxes(geometry, outside)
    if labels.count(MOTORCYCLE) > max(len(labels) / 2, _MANY_MOTORCYCLES):
        yield Slip(
            "Its classes seem to be numbered as COCO's 91, where 3 is a car. Send their names, or "
            "the numbers of COCO's 80, where 2 is a car.",
            lambda seen: replace(seen, labels=_AS_COCO_91[seen.labels]),
            _CLEARLY_BETTER,
        )
    if geometry.homography is not None:
        yield from _of_homography()
    elif geometry.calibrated:
        yield from _of_lens(geometry)
        yield from _of_pose()


def _of_boxes(geometry: CameraGeometry, outside: bool) -> Iterator[Slip]:
    def slip(advice: str, change: Callable[[Floats], Floats]) -> Slip:
        return Slip(f"Its boxes {advice}", lambda seen: replace(seen, boxes=change(seen.boxes)))

    size = np.tile((geometry.width, geometry.height), 2)
    conventions: dict[str, Floats] = {
        "two corners (x1, y1, x2, y2)": np.eye(4) - np.eye(4, k=2),
        "placed by their centres": np.eye(4) - np.eye(4, k=-2) / 2,
        "fractions of the image": np.diag(size),
    }
    for name, matrix in conventions.items():
        yield slip(
            f"seem to be {name}. Give the top left corner, the width and the height, in pixels.",
            partial(lambda matrix, boxes: boxes @ matrix, matrix),
        )
    for width, height in _IMAGE_SIZES:
        scale = size / (width, height, width, height)
        if (scale != 1).any() and (outside or (scale >= 1).all()):
            yield slip(
                f"seem to be of another image size, such as {width}x{height}. "
                f"Scale them to its {geometry.width}x{geometry.height}.",
                partial(np.multiply, scale),
            )


def _of_homography() -> Iterator[Slip]:
    def slip(advice: str, change: Callable[[Floats], Floats]) -> Slip:
        return _changing("homography", f"Its homography {advice}", change)

    yield slip(
        "seems to go in the other direction, from the ground to pixels. Give its inverse.",
        np.linalg.inv,
    )
    yield slip("seems to be transposed. Give it row by row.", np.transpose)
    for unit, metres in (UNITS_M | {"degrees": _DEGREE_M}).items():
        scale = np.diag([metres, metres, 1])
        yield slip(f"seems to give {unit}. It must give metres.", partial(np.matmul, scale))


def _of_lens(geometry: CameraGeometry) -> Iterator[Slip]:
    assert geometry.lens
    size = np.array([geometry.width, geometry.height])
    yield _changing(
        "lens", "Its k seems to be transposed. Give it row by row.", lambda s: replace(s, k=s.k.T)
    )
    yield _changing(
        "lens",
        "Its k seems to be in fractions of the image. Give it in pixels.",
        lambda lens: replace(lens, k=np.diag([*size, 1]) @ lens.k),
    )
    x, y = (2 * geometry.lens.k[:2, 2] + 1) / size
    if min(x, y) > 0 and max(x / y, y / x) < _ALIKE and max(x, 1 / x) > _OFF_CENTRE:
        advice = (
            f"Its k seems to be for an image of about {x * size[0]:.0f}x{y * size[1]:.0f}, "
            f"not {size[0]}x{size[1]}. State the size that it was calibrated at."
        )
        yield replace(_changing("lens", advice, lambda s: s.scaled(1 / x, 1 / x)), lead=NO_WORSE)


def _of_pose() -> Iterator[Slip]:
    changes: dict[str, Callable[[Pose], Pose]] = {
        "quaternion seems to be in the order w, x, y, z. Give it as x, y, z, w.": lambda pose: (
            Pose.from_quaternion(pose.translation.tolist(), np.roll(pose.quaternion, -1).tolist())
        ),
        "pose seems to be inverted, as solvePnP gives it. Give the camera in the map, and not "
        "the map in the camera.": Pose.inverse,
        "rotation seems to be inverted or transposed. Give the one from the optical frame to the "
        "map.": lambda pose: replace(pose, rotation=pose.rotation.T),
        "pose seems to be of a body frame (x ahead, z up), not an optical frame (z ahead, y down). "
        "Turn it by the quaternion x, y, z, w = -0.5, 0.5, -0.5, 0.5.": lambda pose: replace(
            pose, rotation=pose.rotation @ _OPTICAL
        ),
        "pose seems to follow OpenGL (z backwards, y up), not an optical frame (z ahead, y down). "
        "Turn it by 180 degrees about x.": lambda pose: replace(
            pose, rotation=pose.rotation @ _FLIPPED
        ),
        "map's z seems to point down, as in north-east-down. It must point up.": (
            Pose(np.zeros(3), _FLIPPED).__matmul__
        ),
    }
    for unit, metres in UNITS_M.items():
        changes[f"position seems to be in {unit}. Give it in metres."] = partial(_scaled, metres)
    for advice, change in changes.items():
        yield _changing("pose", f"Its {advice}", change)


def _scaled(by: float, pose: Pose) -> Pose:
    return replace(pose, translation=by * pose.translation)


def _changing(field: str, advice: str, change: Callable[..., object]) -> Slip:
    def undone(sample: Sample) -> Sample:
        if (given := getattr(sample.geometry, field)) is None:
            return sample
        changed = replace(sample.geometry, **{field: change(given)})  # type: ignore[arg-type]
        return replace(sample, geometry=changed)

    return Slip(advice, undone)
