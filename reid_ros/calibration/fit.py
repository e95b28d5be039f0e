"""Fits a camera to its ground points, and judges whether the result can be trusted."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from reid_ros.calibration.influence import possible_errors_m
from reid_ros.calibration.resection import Resection, resect
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats, Ints
from reid_ros.errors import InputError

MAX_POINTS = 100
_SUSPECT_MISFIT, _DOUBTFUL_MISFIT, _HOPELESS_MISFIT = 1.5, 2.5, 8.0
_HARMFUL_M = 1.0
# A point is blamed if leaving it out helps this many times more than leaving out any other.
_CLEAR_LEAD = 2.0
_SUSPECTS = 12
# A fit is confirmed if no single wrong point could leave it further off than this.
_CONFIRMED_M = 1.25
# From this many points on, a fit that isn't confirmed is saved, with a warning.
_ENOUGH_POINTS = 8
_USUAL_HEIGHTS_M = (1.0, 100.0)


@dataclass(frozen=True)
class GroundPoints:
    names: list[str]
    """What a message calls each, such as 'point 3'."""
    pixels: Floats
    places: Floats
    """(N, 2) metres in the map."""
    place_sigma_m: float


@dataclass(frozen=True)
class Fit:
    points: GroundPoints
    geometry: CameraGeometry | None
    """Its heights count from the ground. A faulty one only serves to show the fault."""
    fault: str = ""
    """Why it must not be saved."""
    advice: str = ""
    """Why it isn't called good, though it may be saved."""
    culprit: int | None = None

    @property
    def landings(self) -> Floats:
        """(N, 2) where the pixels land on the map."""
        assert self.geometry is not None
        return self.geometry.ground_points(self.points.pixels)

    @property
    def appearances(self) -> Floats:
        """(N, 2) where the places appear in the picture."""
        assert self.geometry is not None
        return self.geometry.pixels(np.pad(self.points.places, ((0, 0), (0, 1))))

    @property
    def misses_m(self) -> Floats:
        return np.asarray(np.hypot(*(self.landings - self.points.places).T))

    @property
    def misses_px(self) -> Floats:
        return np.asarray(np.hypot(*(self.appearances - self.points.pixels).T))

    @property
    def summary(self) -> str:
        assert self.geometry is not None
        # A homography tells the height only roughly, and from straight above not at all.
        kind = "homography"
        if self.geometry.pose:
            kind = f"pose {self.geometry.origin[2]:.1f} m above the road,"
        return (
            f"{kind} from {len(self.points.names)} points. Median residual "
            f"{np.median(self.misses_m):.2f} m, {np.median(self.misses_px):.1f} px."
        )


def fit_camera(view: CameraGeometry, points: GroundPoints) -> Fit:
    try:
        found = resect(view, points.pixels, points.places, points.place_sigma_m)
    except InputError as error:
        everyone = np.arange(len(points.names))
        return _blamed(view, points, everyone, np.inf) or Fit(points, None, str(error))
    fit = Fit(points, found.geometry)
    blamed = None
    if found.misfit > _SUSPECT_MISFIT:
        blamed = _blamed(view, points, np.argsort(fit.misses_px)[-_SUSPECTS:], found.misfit)
    unconfirmed = _unconfirmed(found, points)
    disagreeing = found.misfit > _DOUBTFUL_MISFIT
    if blamed:
        if disagreeing or unconfirmed:
            return blamed
        # Far from the camera, metres are a few pixels, which sway the fit little.
        return replace(fit, advice=blamed.fault, culprit=blamed.culprit)
    if disagreeing:
        text = (
            f"the points disagree by up to {np.nanmax(fit.misses_px):.0f} px. "
            "Check each pair, and that all lie on level road. "
        )
        text += (
            "Is the lens right?" if view.lens else "A lens that bends lines needs its calibration."
        )
        if unconfirmed:
            return replace(fit, fault=f"{text} More points would show which is wrong.")
        if found.misfit > _HOPELESS_MISFIT or np.median(fit.misses_m) > _HARMFUL_M:
            return replace(fit, fault=text)
        return replace(fit, advice=text)
    doubts = " ".join(filter(None, [unconfirmed, _odd_height(found.geometry)]))
    if unconfirmed and len(points.names) < _ENOUGH_POINTS:
        return replace(fit, fault=doubts)
    return replace(fit, advice=doubts)


def _unconfirmed(found: Resection, points: GroundPoints) -> str:
    errors_m = possible_errors_m(found, points.pixels)
    if errors_m.max() <= _CONFIRMED_M:
        return ""
    return (
        f"the other points can't confirm {points.names[errors_m.argmax()]}, and if it is wrong, "
        "vehicles may be placed metres off. Add more points, near and far, left and right."
    )


def _blamed(
    view: CameraGeometry, points: GroundPoints, suspects: Ints, misfit: float
) -> Fit | None:
    """The fit of all points but one, if that one alone spoils it."""
    trials = []
    for row in suspects.tolist():
        pixels, places = (np.delete(both, row, 0) for both in (points.pixels, points.places))
        with suppress(InputError):
            trials.append((resect(view, pixels, places, points.place_sigma_m), row))
    trials.sort(key=lambda trial: trial[0].misfit)
    if not trials or not trials[0][0].misfit < _DOUBTFUL_MISFIT:
        return None
    (best, row), *rivals = trials
    rival = min([misfit, *(other.misfit for other, _ in rivals)])
    miss_m = Fit(points, best.geometry).misses_m[row]
    if rival < max(_CLEAR_LEAD * best.misfit, _SUSPECT_MISFIT) or miss_m < _HARMFUL_M:
        return None
    how = "above the horizon" if np.isnan(miss_m) else f"{miss_m:.1f} m off"
    fault = f"{points.names[row]} is {how}, going by the others. Correct it, or remove it."
    return Fit(points, best.geometry, fault, culprit=row)


def _odd_height(geometry: CameraGeometry) -> str:
    if geometry.pose and not _USUAL_HEIGHTS_M[0] < geometry.origin[2] < _USUAL_HEIGHTS_M[1]:
        return (
            f"{geometry.origin[2]:.1f} m is an odd height for a camera. Is the map's scale right?"
        )
    return ""
