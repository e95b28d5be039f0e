"""Finds the homography that lays one camera's tracks onto the paths of known vehicles."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.core.table import Table

_MIN_SAMPLES = 5
_TRIED = 150
_REFINED = 6
_GATES_M = (6.0, 4.0, 3.0, 2.5, 2.0)
_SCALES = (0.4, 2.5)
_MIN_INLIERS = 70
# The vehicles that must agree, and the share of the boxes that they must explain.
_IF_ALIKE = (4, 0.45)
_BY_PATHS_ALONE = (10, 0.7)
_ALIKE = 0.3
_CLEAR_LEAD = 1.5


@dataclass(frozen=True)
class Coincidences(Table):
    """A track and a vehicle that were seen at the same time, and so may be the same."""

    sightings: Ints
    """Numbers the track's boxes, each of which coincides with every vehicle."""
    tracks: Ints
    vehicles: Ints
    pixels: Floats
    places: Floats
    likenesses: Floats
    """The evidence of appearance."""


def register(seen: Coincidences, rough: Floats) -> Floats | None:
    """(3, 3) from pixels to places, if one clearly explains the traffic.

    `rough` is each pixel's place by the camera's own rough calibration, which is right but for a
    turn, a shift and a scale. So one pair of paths is enough to propose the rest.
    """
    pairs = np.unique(seen.tracks << 32 ^ seen.vehicles, return_inverse=True)[1]
    counts = np.bincount(pairs)
    ours, theirs = rough @ (1, 1j), seen.places @ (1, 1j)

    def means(values: NDArray[Any]) -> NDArray[Any]:
        return (np.bincount(pairs, values.real) + 1j * np.bincount(pairs, values.imag)) / counts

    our_middles, their_middles = means(ours), means(theirs)
    a, b = ours - our_middles[pairs], theirs - their_middles[pairs]
    extents = means(np.abs(a) ** 2).real
    turns = means(b * a.conj()) / np.maximum(extents, 1e-9)
    slack = means(np.abs(turns[pairs] * a - b) ** 2).real
    usable = (counts >= _MIN_SAMPLES) & (np.abs(turns) > _SCALES[0]) & (np.abs(turns) < _SCALES[1])
    promise = means(seen.likenesses).real + np.log1p(extents / (1 + slack))
    tried = np.flatnonzero(usable)[np.argsort(-promise[usable])[:_TRIED]]
    if not len(tried):
        return None
    misses = np.abs(
        turns[tried, None] * (ours - our_middles[tried, None]) + their_middles[tried, None] - theirs
    )
    worth = 1 + 0.25 * seen.likenesses.clip(-2, 2)
    fits = np.maximum(1 - misses / _GATES_M[0], 0) @ worth

    found = [_refined(seen, pairs, misses[row]) for row in np.argsort(-fits)[:_REFINED]]
    ranked = sorted(filter(None, found), key=lambda result: -worth[result[1]].sum())
    if not ranked or not ranked[0][1].any():
        return None
    homography, inliers = ranked[0]
    rivals = [
        worth[other].sum() for _, other in ranked if (other & inliers).sum() < other.sum() / 2
    ]
    # One platoon looks like any other from its paths alone, so without likeness it takes more.
    likeness = seen.likenesses[inliers].mean()
    vehicles, explained = _IF_ALIKE if likeness >= _ALIKE else _BY_PATHS_ALONE
    convincing = (
        likeness >= 0
        and inliers.sum() >= max(_MIN_INLIERS, explained * _within_reach(seen, homography))
        and min(len(np.unique(ids[inliers])) for ids in (seen.vehicles, seen.tracks)) >= vehicles
        and worth[inliers].sum() >= _CLEAR_LEAD * max(rivals, default=0)
    )
    return homography if convincing else None


def _refined(seen: Coincidences, pairs: Ints, misses: Floats) -> tuple[Floats, Bools] | None:
    centre = seen.places.mean(axis=0)  # OpenCV fits in single precision.
    for gate_m in _GATES_M:
        inliers = _inliers(seen, pairs, misses, gate_m)
        if inliers.sum() < 2 * _MIN_SAMPLES:
            return None
        centred = cv2.findHomography(seen.pixels[inliers], seen.places[inliers] - centre)[0]
        if centred is None:
            return None
        homography: Floats = np.array([[1, 0, centre[0]], [0, 1, centre[1]], [0, 0, 1]]) @ centred
        misses = np.hypot(*(_mapped(seen.pixels, homography) - seen.places).T)
    return homography, _inliers(seen, pairs, misses, _GATES_M[-1])


def _inliers(seen: Coincidences, pairs: Ints, misses: Floats, gate_m: float) -> Bools:
    """Paths must run together: two that only cross are near for an instant."""
    near = misses < gate_m
    together = np.bincount(pairs, near) >= np.maximum(np.bincount(pairs) / 2, 3)
    best = np.full(seen.sightings.max() + 1 - seen.sightings.min(), np.inf)
    near &= together[pairs]
    sightings = seen.sightings - seen.sightings.min()
    np.minimum.at(best, sightings[near], misses[near])
    inliers: Bools = near & (misses == best[sightings])
    return inliers


def _within_reach(seen: Coincidences, homography: Floats) -> int:
    """How many of the camera's boxes land where the known vehicles have driven."""
    boxes = np.unique(seen.sightings, return_index=True)[1]
    driven = {*(np.floor(seen.places / _GATES_M[1]) @ (1, 1j)).tolist()}
    cells = np.floor(_mapped(seen.pixels[boxes], homography) / _GATES_M[1]) @ (1, 1j)
    return sum(cell in driven for cell in cells.tolist())


def _mapped(pixels: Floats, homography: Floats) -> Floats:
    return np.asarray(cv2.perspectiveTransform(pixels[:, None], homography)[:, 0], float)
