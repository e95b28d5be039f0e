"""From a camera's latest boxes to what is wrong with it, and the slip that explains that."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.boxes import corners
from reid_ros.plausibility.optics import is_above_road, optical_fault
from reid_ros.plausibility.sizes import NO_FIT, Fit, Sample, fit_of
from reid_ros.plausibility.slips import NO_WORSE, Slip, slips_of

# Shares of the boxes. Too few are `loose`; too few are `fair`; enough of them fit.
IMPOSSIBLE, ODD, ORDINARY = 0.4, 0.25, 0.6
_ENOUGH_BOXES, MANY_BOXES = 12, 36
_STICKING_OUT, _AT_BORDER, _CONFINED = 6, 3, 0.76


@dataclass(frozen=True)
class Verdict:
    text: str
    sure: bool = True
    """Otherwise there are too few boxes yet to tell."""
    slip: str = ""
    """The advice of the slip that explains it, if the camera is impossible by itself."""
    tilted: bool = False
    """Whether a knock or a sloping road would explain it, which fusion may learn to allow for."""


def verdict_of(
    geometry: CameraGeometry, samples: Sequence[Sample], fit: Fit, common: Collection[str] = ()
) -> Verdict | None:
    """`fit` is that of the `samples`. `common` is the advice that most other cameras have got."""
    symptom, count = optical_fault(geometry), int((~fit.cut | ~fit.shown).sum())
    sure = bool(symptom) or count >= _ENOUGH_BOXES
    if not symptom and ((count > 1 and fit.loose < IMPOSSIBLE) or not is_above_road(geometry)):
        symptom = _misfit(geometry, fit)
    labels = [label for sample in samples for label in sample.labels.tolist()]
    slips = [
        replace(slip, lead=NO_WORSE) if slip.advice in common else slip
        for slip in slips_of(geometry, bool(fit.outside.any()), labels)
    ]
    # A slip accuses a camera that is possible only if undoing it is clearly better.
    odd = count >= MANY_BOXES and fit.fair <= ODD
    odd |= count >= 2 * _ENOUGH_BOXES and _confined(geometry, samples)
    if not (symptom or odd or fit.outside.sum() >= _STICKING_OUT):
        slips = [slip for slip in slips if slip.lead is not None]
    undone = ((slip, _mended(slip, geometry, samples)) for slip in slips)
    tried = [(slip, mended) for slip, mended in undone if mended is not None]
    if not symptom:
        tried = [(slip, mended) for slip, mended in tried if _accuses(slip, fit, mended, odd)]
        if not tried:
            return None
    explaining = [
        (slip, mended)
        for slip, mended in tried
        if mended.fair > ORDINARY
        or (slip.lead is not None and mended.tight > fit.tight + slip.lead)
    ]
    best = max(explaining, key=lambda pair: _merit(pair[1]), default=None)
    cause = f"{symptom[0].upper()}{symptom[1:]}. " if symptom else ""
    advice = best[0].advice if best else "Check its lens, its pose and its boxes, and their units."
    slip = advice if best and symptom and len(fit) > 1 else ""
    sure |= advice in common
    verb = "can't" if sure else "don't seem to"
    tilted = not (best or optical_fault(geometry)) and fit.fair_if_tilted > ORDINARY
    return Verdict(
        f"Its calibration and boxes {verb} be right. {cause}{advice}", sure, slip, tilted
    )


def _confined(geometry: CameraGeometry, samples: Sequence[Sample]) -> bool:
    """Whether the boxes keep to the image's top left, as those of a smaller image would."""
    limits = _CONFINED * np.array([geometry.width, geometry.height])
    return all((corners(sample.boxes)[:, 2:] <= limits).all() for sample in samples)


def _misfit(geometry: CameraGeometry, fit: Fit) -> str:
    if not is_above_road(geometry) or fit.sized.sum() > len(fit) / 2:
        stated = f"it would be {geometry.origin[2]:.3g} m over the road"
        if not fit.sized.any():
            return stated
        implied_m = geometry.origin[2] + np.median((fit.implied_m - fit.stated_m)[fit.sized])
        return f"{stated}, but its road users' sizes say {implied_m:.3g} m"
    return "most of its boxes lie outside its image, or are too small to show anything"


def _mended(slip: Slip, geometry: CameraGeometry, samples: Sequence[Sample]) -> Fit | None:
    """The fit without the slip, if that leaves a possible camera."""
    try:
        with np.errstate(all="ignore"):
            mended = slip.undone(Sample(geometry, np.zeros((0, 4)), np.zeros(0, int))).geometry
            if optical_fault(mended) or not is_above_road(mended):
                return None
            return Fit.joined(NO_FIT, *(fit_of(slip.undone(sample)) for sample in samples))
    except np.linalg.LinAlgError:
        return None


def _accuses(slip: Slip, fit: Fit, mended: Fit, odd: bool) -> bool:
    if slip.lead is not None:
        return mended.tight > fit.tight + slip.lead
    if not mended.shown.all() or mended.outside.sum() > fit.outside.sum():
        return False
    # Detectors cut their boxes at the image's border, to the pixel.
    at_border = (~fit.cut & mended.cut).sum() >= _AT_BORDER or fit.outside.mean() > IMPOSSIBLE
    if at_border and not mended.outside.any() and mended.tight >= min(fit.tight, ORDINARY):
        return True
    return odd and mended.tight > max(ORDINARY, fit.tight + ODD)


def _merit(fit: Fit) -> float:
    return (
        fit.tight + fit.fair + (2 * float(fit.cut.mean() - fit.outside.mean()) if len(fit) else 0)
    )
