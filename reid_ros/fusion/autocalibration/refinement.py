"""Refines every placed camera's extrinsics and clock, from the road users that several see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Floats, Records
from reid_ros.fusion.autocalibration.offsets import GROUND, Offsets, columns_of
from reid_ros.fusion.autocalibration.residuals import Residuals, residuals
from reid_ros.fusion.autocalibration.warp import Warp
from reid_ros.fusion.corrections import CLOCK, effects, uncorrected
from reid_ros.fusion.ground import Ground
from reid_ros.fusion.matrices import inverses
from reid_ros.fusion.tracking.measurements import Source
from reid_ros.fusion.tracking.outcome import Outcome

# The pace while a camera is new, in doubt or moving, and otherwise.
_QUICK_S, _SLOW_S, _NEW_S = 0.35, 0.95, 4.0
# A vehicle's own error of shape repeats until it has driven about this far.
_FRESH_M = 8.0
_STANDING_PER_S = 0.06
# A camera in doubt learns from less likely matches too, or it would never find its way back.
_MATCHED, _MATCHED_IN_DOUBT, _NEAR_CHI2 = 0.75, 0.1, 5.0
_LATELY_BOXES, _AGREEMENT_BOXES = 14.0, 40.0
FAIR_AGREEMENT = 0.6
"""Where a camera starts, and stays while no other sees what it sees."""
_GOOD_AGREEMENT = 0.7
# Below the first, a camera's search would only chase chance. Below the second, it is barred.
_SEARCHING_AGREEMENT, _HOPELESS_AGREEMENT = 0.5, 0.4
_BARRED_DOUBT = 0.1
_SETTLED_M = 0.05


@dataclass(frozen=True)
class CameraHealth:
    """The corrections that fusion adds to what the camera says."""

    shift_m: tuple[float, float]
    turn_deg: float
    clock_offset_s: float
    agreement: float
    """The share of its vehicles, where other cameras see some too, that match theirs."""
    barred: bool
    """Whether it disagrees beyond repair, and so is not merged with the others."""
    knocked_deg: float
    """How far it was found to point elsewhere than its calibration says. The rest is on top."""


@dataclass
class _Camera:
    number: int
    kind: tuple[bool, bool]
    """Whether it moves, and whether a homography places it."""
    warp: Warp
    knocked_deg: float = 0.0
    age_s: float = 0.0
    agreement: float = FAIR_AGREEMENT
    lately: float = FAIR_AGREEMENT
    """The same over fewer boxes."""
    barred: bool = False
    waiting: tuple[Outcome, int] | None = None
    """Its newest report, if nothing has been learnt from that yet."""

    @property
    def searching(self) -> bool:
        return self.doubt > 0 and self.agreement > _SEARCHING_AGREEMENT

    @property
    def doubt(self) -> float:
        """A barred camera's matches are mostly chance, and it must not chase them far."""
        return min(max(1 - self.lately / FAIR_AGREEMENT, 0), _BARRED_DOUBT if self.barred else 1)


class Refinement:
    def __init__(self) -> None:
        self._cameras: dict[str, _Camera] = {}
        """In the order of their offsets."""
        self._offsets = Offsets()
        self._corrections: Records | None = None
        self._apart: set[str] = set()
        self.ground = Ground()
        self.clock_offsets_s: dict[str, float] = {}
        self._learnt_s = 0.0
        nowhere = np.zeros((0, 2))
        effects(nowhere, nowhere[:, 0], nowhere, nowhere)  # Loads its compiled loop.

    def health(self) -> dict[str, CameraHealth]:
        found = {}
        for index, (name, camera) in enumerate(self._cameras.items()):
            east, north, turn, clock = self._offsets.values[columns_of(index)][:4].tolist()
            found[name] = CameraHealth(
                (east, north),
                float(np.degrees(turn)),
                clock,
                camera.agreement,
                camera.barred or name in self._apart,
                camera.knocked_deg,
            )
        return dict(sorted(found.items()))

    def agrees(self, name: str) -> bool:
        return name in self._cameras and self._cameras[name].agreement > _GOOD_AGREEMENT

    def barred(self) -> list[str]:
        return [name for name, camera in self._cameras.items() if camera.barred]

    def reset(self) -> None:
        """Forgets the tracks, and keeps what they taught."""
        self._learnt_s = 0.0
        for camera in self._cameras.values():
            camera.waiting = None

    def remove(self, name: str) -> None:
        """What it taught about the others stays."""
        if name in self._cameras:
            self._offsets.remove(list(self._cameras).index(name))
            del self._cameras[name]
            self.clock_offsets_s.pop(name, None)
            self._corrections = None

    def restart(self, name: str, knocked_deg: float) -> None:
        """For a camera that has just been turned back."""
        if camera := self._cameras.get(name):
            self._start(name, camera.number, camera.kind).knocked_deg = knocked_deg

    def retime(self, name: str) -> None:
        """For a camera whose clock was out by seconds. What it learnt meanwhile was chance."""
        if camera := self._cameras.get(name):
            self._start(name, camera.number, camera.kind).knocked_deg = camera.knocked_deg

    def keep_apart(self, names: set[str]) -> None:
        """Bars these cameras, however well they seem to agree."""
        if names != self._apart:
            self._apart, self._corrections = names, None

    def corrections(self, sources: Sequence[Source], count: int) -> Records:
        """By camera number."""
        for source in sources if any(len(each.report.track_ids) for each in sources) else ():
            geometry, camera = source.report.geometry, self._cameras.get(source.report.camera)
            kind = bool(geometry.carrier), geometry.homography is not None
            if geometry.calibrated and (camera is None or camera.kind != kind):
                self._start(source.report.camera, source.camera, kind)
        if self._corrections is None or len(self._corrections) < count:
            self.ground.centre_on(
                np.array(
                    [s.report.geometry.origin[:2] for s in sources if s.report.geometry.calibrated]
                )
            )
            self._corrections = table = uncorrected(count)
            table["agreement"] = FAIR_AGREEMENT
            for index, (name, camera) in enumerate(self._cameras.items()):
                own, warp = columns_of(index), camera.warp
                offsets = self._offsets.values[own], self._offsets.covariance[own, own]
                table[camera.number] = (
                    *offsets,
                    warp.values,
                    warp.covariance,
                    camera.lately,
                    camera.barred or name in self._apart,
                )
        return self._corrections

    def learn(self, outcome: Outcome, now_s: float) -> None:
        cameras = self._cameras.values()
        for index, source in enumerate(outcome.seen.sources):
            if source.report.camera in self._cameras:
                self._cameras[source.report.camera].waiting = outcome, index
        dt = now_s - self._learnt_s
        if dt < _QUICK_S or len(cameras) < 2:
            return
        if dt < _SLOW_S and not any(c.age_s < _NEW_S or c.doubt or c.kind[0] for c in cameras):
            return
        self._learnt_s = now_s
        images = [camera.waiting for camera in cameras if camera.waiting]
        for camera in cameras:
            camera.waiting, camera.age_s = None, camera.age_s + dt
        if images and len(outcome.tracks):
            self._refine(residuals(images, outcome, now_s), min(dt, 2 * _SLOW_S))

    def _refine(self, seen: Residuals, dt: float) -> None:
        cameras, offsets = list(self._cameras.values()), self._offsets
        indices = np.zeros(max(camera.number for camera in cameras) + 1, np.int64)
        indices[[camera.number for camera in cameras]] = range(len(cameras))
        owners = indices[seen.cameras]
        weights = np.minimum((_STANDING_PER_S + seen.speeds / _FRESH_M) * dt, 1)
        errors, kinds = seen.errors[:, None], (seen.agrees, seen.disagrees)
        with np.errstate(invalid="ignore", divide="ignore"):
            chi2 = (errors @ inverses(seen.spreads) * errors).sum(axis=(1, 2))
        searching = np.array([camera.searching for camera in cameras])[owners] & (chi2 < _NEAR_CHI2)
        matched = seen.probabilities > np.where(searching, _MATCHED_IN_DOUBT, _MATCHED)
        good, bad = (np.bincount(owners, weights * kind, len(cameras)) for kind in kinds)
        for index, camera in enumerate(cameras):
            _note_agreement(camera, good[index], bad[index])
            if camera.agreement < _HOPELESS_AGREEMENT:
                # What it has learnt is chance too, and would be wrong once the camera is mended.
                offsets.start(index, moving=camera.kind[0])
                camera.warp = Warp(homography=camera.kind[1])
                matched &= owners != index
        trust = weights[matched] / np.maximum(chi2[matched] / 4, 1)
        seen, owners = seen[matched], owners[matched]

        # To the offsets a warp is noise, or it would take the blame for a wrong clock.
        warps, usual = (
            np.array([getattr(c.warp, name) for c in cameras])[owners]
            for name in ("values", "usual")
        )
        misses = seen.misses - (seen.warp_effects * warps[:, None]).sum(axis=2)
        noise = seen.noise + (seen.warp_effects * usual[:, None]) @ seen.warp_effects.transpose(
            0, 2, 1
        )
        grounds = seen.lifts[..., None] * self.ground.terms(seen.places)[:, None]
        design, before = offsets.spread_out(grounds, seen.pose_effects, owners), offsets.values
        if len(seen):
            groups = np.unique(seen.tracks, return_inverse=True)[1]
            offsets.observe(design, misses, noise / trust[:, None, None], groups)
        # While nothing passes, nothing is forgotten either.
        busy_s = dt * np.array([bool(good[i] + bad[i]) or c.kind[0] for i, c in enumerate(cameras)])
        offsets.solve(busy_s, np.array([camera.doubt for camera in cameras]))
        self.ground.plane = offsets.values[:GROUND].copy()
        clocks: Floats = offsets.values[GROUND:].reshape(len(cameras), -1)[:, CLOCK]
        self.clock_offsets_s = dict(zip(self._cameras, clocks.tolist(), strict=True))
        self._corrections = None

        # The warps learn what is left. While the offsets still move, that can't be told.
        if len(seen):
            moves = ((design @ (offsets.values - before)) ** 2).sum(axis=1)
            trust /= 1 + np.median(moves) / _SETTLED_M**2
            spreads = (seen.spreads - seen.correction_noise) / trust[:, None, None]
            for index in np.unique(owners).tolist():
                rows = np.flatnonzero(owners == index)
                cameras[index].warp.learn(
                    dt, seen.warp_effects[rows], seen.errors[rows], spreads[rows]
                )

    def _start(self, name: str, number: int, kind: tuple[bool, bool]) -> _Camera:
        camera = self._cameras[name] = _Camera(number, kind, Warp(homography=kind[1]))
        self._offsets.start(list(self._cameras).index(name), moving=kind[0])
        self.clock_offsets_s.pop(name, None)
        self._corrections = None
        return camera


def _note_agreement(camera: _Camera, good: float, bad: float) -> None:
    count = good + bad
    camera.lately += float((good - count * camera.lately) / (count + _LATELY_BOXES))
    camera.agreement += float((good - count * camera.agreement) / (count + _AGREEMENT_BOXES))
    camera.barred = camera.agreement < (FAIR_AGREEMENT if camera.barred else _HOPELESS_AGREEMENT)
