"""The camera that a ground homography implies, which tells what height does to a pixel."""

import numpy as np

from reid_ros.cameras.lens import Lens, centred_lens
from reid_ros.core.arrays import Floats

# In image widths. A view from straight above leaves the focal length open.
_FOCAL_RANGE = (0.25, 5.0)


def camera_behind(homography: Floats, width: int, height: int) -> tuple[Floats, Lens, Floats]:
    """Its origin (3,), its lens, and the (3, 3) matrix from its optical frame to the map.

    The ground maps exactly as the homography says. Heights assume square pixels and a principal
    point in the middle.
    """
    # The bottom of the picture shows the road, which fixes the homography's sign. Working from
    # there also keeps coordinates of UTM size out of the inverse.
    x, y, scale = homography @ (width / 2, height, 1)
    anchor = np.array([x / scale, y / scale, 0])
    local = (homography - np.outer(anchor, homography[2])) / scale
    centring = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    view = centring @ np.linalg.inv(local)

    # The map's axes are perpendicular and equally long: two equations for the focal length.
    axes = view[:, 0] + 1j * view[:, 1]
    across, along = (axes[:2] ** 2).sum(), axes[2] ** 2
    inverse_square = -(along * across.conjugate()).real / max(abs(across) ** 2, 1e-30)
    focal = width * np.clip(max(inverse_square, 1e-30) ** -0.5 / width, *_FOCAL_RANGE)

    east, north, ahead = (view / [[focal], [focal], [1]]).T
    up = np.cross(east, north)
    up *= -np.sign(up @ ahead) / np.sqrt(np.linalg.norm(up))
    to_map = np.linalg.inv(np.column_stack([east, north, up]))
    return anchor - to_map @ ahead, centred_lens(focal, width, height), to_map


def ground_homography(origin: Floats, lens: Lens, to_map: Floats) -> Floats:
    """The reverse of `camera_behind`. It knows no distortion."""
    x, y, above = origin
    onto_ground = np.array([[-above, 0, x], [0, -above, y], [0, 0, 1]])
    homography: Floats = onto_ground @ to_map @ np.linalg.inv(lens.k)
    return homography


def lowered(homography: Floats, width: int, height: int, by_m: float) -> Floats:
    """The homography of the plane that lies `by_m` under this one's."""
    origin, lens, to_map = camera_behind(homography, width, height)
    return ground_homography(np.add(origin, (0, 0, by_m)), lens, to_map)
