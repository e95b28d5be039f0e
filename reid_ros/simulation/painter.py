"""Draws one lit vehicle, with its shadow, into a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Floats, Ints, Pixels
from reid_ros.simulation.bodies.assembly import mesh_of
from reid_ros.simulation.bodies.mesh import Mesh
from reid_ros.simulation.design import Design
from reid_ros.simulation.placement import NEAR_M, projected

_SUBPIXEL_BITS = 4
# Drawing at twice the size smooths the edges. A large vehicle gets a cheaper blur instead.
_SUPERSAMPLED_AREA_PX = 40_000


@dataclass(frozen=True)
class Light:
    sun: Floats
    """(3,) the unit vector towards the sun."""
    sunshine: float = 0.4
    ambient: float = 0.68
    sky: tuple[float, float, float] = (250, 232, 215)
    glare: float = 1.0
    """How strongly paint and glass mirror the sky."""


def paint_vehicle(
    picture: Pixels, design: Design, pose: Pose, lens: Lens, camera: Pose, light: Light
) -> None:
    """A fourth channel, if there is one, is covered and shaded too, and so becomes a matte."""
    mesh, eye, sun = mesh_of(design), pose.inverse() @ camera, light.sun @ pose.rotation
    outline = design.outline
    shadows = [outline - sun * (outline[:, 2:] / sun[2]), outline * (1.02, 1.04, 0)]
    extent, _ = projected(np.stack([*shadows, outline * 1.12]), lens, eye)
    size = picture.shape[1::-1]
    left, top = (extent.min((0, 1)) - 3).clip(0, size).astype(int)
    right, bottom = (extent.max((0, 1)) + 4).clip(0, size).astype(int)
    patch = picture[top:bottom, left:right]
    if not patch.size:
        return
    scale = 2 if patch.size < 3 * _SUPERSAMPLED_AREA_PX else 1

    for shadow, depth in zip(extent[:2], (min(light.sunshine * 0.9, 0.6), 0.7), strict=True):
        _darken(patch, shadow - (left, top), depth)
    canvas = cv2.resize(patch, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST)
    faces = _visible_in_order(mesh, eye.translation)
    pixels, depths = projected(mesh.quads[faces], lens, eye)
    ahead = depths.max(1) > NEAR_M
    corners = ((pixels[ahead] - (left, top) + 0.5) * scale - 0.5) * 2**_SUBPIXEL_BITS
    colours = _shaded(mesh, faces[ahead], eye.translation, sun, light)
    for quad, colour in zip(corners.astype(np.int32), colours.tolist(), strict=True):
        cv2.fillConvexPoly(canvas, quad, colour, cv2.LINE_8, _SUBPIXEL_BITS)
    if scale == 1:
        patch[:] = cv2.GaussianBlur(canvas, (3, 3), 0)
    else:
        patch[:] = cv2.resize(canvas, patch.shape[1::-1], interpolation=cv2.INTER_AREA)


def _darken(patch: Pixels, points: Floats, depth: float) -> None:
    mask = np.full(patch.shape[:2], 255, np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(points.round().astype(np.int32)), 255 * (1 - depth))
    softness = 1 + 2 * min(4, 1 + len(patch) // 60)
    shade = cv2.merge([cv2.blur(mask, (softness, softness))] * patch.shape[2])
    patch[:] = cv2.multiply(patch, shade, scale=1 / 255)


def _visible_in_order(mesh: Mesh, eye: Floats) -> Ints:
    faces = np.flatnonzero(np.einsum("ij,ij->i", mesh.normals, eye - mesh.quads[:, 0]) > 0)
    distances = np.linalg.norm(eye - eye.clip(mesh.bounds[:, 0], mesh.bounds[:, 1]), axis=1)
    parts = mesh.parts[faces]
    return faces[np.lexsort((-distances[parts], mesh.layers[parts]))]


def _shaded(mesh: Mesh, faces: Ints, eye: Floats, sun: Floats, light: Light) -> Floats:
    normals, gloss = mesh.normals[faces], mesh.gloss[faces]
    centres = (mesh.quads[faces, 0] + mesh.quads[faces, 2]) / 2
    to_eye = eye - centres
    to_eye /= np.linalg.norm(to_eye, axis=1, keepdims=True)
    facing = np.einsum("ij,ij->i", normals, to_eye).clip(0, 1)
    bounced = 2 * facing[:, None] * normals - to_eye
    ambient = light.ambient * (0.88 + 0.2 * normals[:, 2]) * np.minimum(0.72 + centres[:, 2] / 3, 1)
    lit = ambient + light.sunshine * np.maximum(normals @ sun, 0)
    mirror = np.minimum(gloss * light.glare * (0.07 + 0.55 * (1 - facing) ** 3), 0.8)
    surroundings = np.interp(bounced[:, 2], (-0.3, 0.0, 0.15, 0.4, 1), (0.35, 0.15, 0.6, 1.2, 0.9))
    glint = gloss * light.glare * light.sunshine * np.maximum(bounced @ sun, 0) ** 10
    colours: Floats = mesh.colours[faces] * (lit * (1 - mirror / 2))[:, None]
    return (colours + np.outer(mirror * surroundings + glint, light.sky)).clip(0, 255)
