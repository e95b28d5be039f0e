"""Corrects every camera's sightings, and learns the corrections from the merged ones."""

import logging
from dataclasses import dataclass

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.boxes import feet
from reid_ros.fusion.ground import Ground
from reid_ros.fusion.intake import Sightings
from reid_ros.fusion.matrices import chi_squared
from reid_ros.fusion.offsets import CLOCK, GROUND, PER_CAMERA, Offsets, columns_of, pose_effects
from reid_ros.fusion.position_evidence import Agreement
from reid_ros.fusion.warp import Warp, warp_effects
from reid_ros.fusion.world import World
from reid_ros.report import CameraReport
from reid_ros.table import Table

_LESSON_S = 0.35
# A vehicle's own error of shape repeats until it has driven about this far.
_FRESH_M = 8.0
_STANDING_WEIGHT = 0.02
_SURE_SCORE = -1.0
_AGREEMENT_SIGHTINGS = 40.0
_FAIR_AGREEMENT = 0.6
_HOPELESS_AGREEMENT = 0.2
_BARRED_DOUBT = 0.1
_SETTLED_M = 0.05
_NOT_THE_CLOCK = np.arange(PER_CAMERA) != CLOCK
_log = logging.getLogger(__name__)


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


@dataclass
class _Corrected(Table):
    """One camera's newest sightings."""

    serials: Ints
    pose_effects: Floats
    warp_effects: Floats
    spreads: Floats
    """What the corrections' own uncertainty added to their covariances."""


@dataclass
class _Camera:
    number: int
    kind: tuple[bool, bool]
    """Whether it moves, and whether a homography places it."""
    warp: Warp
    agreement: float = _FAIR_AGREEMENT
    barred: bool = False
    waiting: _Corrected | None = None

    @property
    def doubt(self) -> float:
        """A barred camera's matches are mostly chance, and it must not chase them far."""
        return min(
            max(1 - self.agreement / _FAIR_AGREEMENT, 0), _BARRED_DOUBT if self.barred else 1
        )


class Alignment:
    def __init__(self) -> None:
        self._cameras: dict[str, _Camera] = {}
        self._offsets = Offsets()
        self.ground = Ground()
        self._taught_s = 0.0

    def health(self) -> dict[str, CameraHealth]:
        found = {}
        for name, camera in sorted(self._cameras.items()):
            east, north, turn, clock = self._offsets.values[columns_of(camera.number)][:4].tolist()
            found[name] = CameraHealth(
                (east, north), float(np.degrees(turn)), clock, camera.agreement, camera.barred
            )
        return found

    def barred(self, world: World) -> Bools:
        """By the world's camera numbers."""
        return np.array(
            [n in self._cameras and self._cameras[n].barred for n in world.cameras], bool
        )

    def start_anew(self) -> None:
        """Forgets the tracks, and keeps what they taught."""
        for camera in self._cameras.values():
            camera.waiting = None

    def forget(self, name: str) -> None:
        self._start(name, self._cameras[name].kind)

    def apply(self, world: World, reports: list[CameraReport], seen: Sightings) -> None:
        tracks, offsets = world.tracks, self._offsets
        if not len(seen.tracks):
            return
        views = np.array(
            [(r.geometry.width, r.geometry.height, *r.geometry.origin) for r in reports]
        )[seen.reports]
        # By the vehicle's place, not the sighting's: shrinking the whole site would shrink
        # the sightings' noise, and so would seem to mend something.
        states = world.vehicles.states[tracks.owners[seen.tracks]]
        raw = tracks.positions[seen.tracks] - views[:, 2:4]
        sights = np.where(np.isnan(states[:, :2]), raw, states[:, :2] - views[:, 2:4])
        along = (tracks.lifts[seen.tracks] * raw).sum(axis=1) / (raw**2).sum(axis=1)
        tracks.lifts[seen.tracks] = along[:, None] * sights
        poses = pose_effects(sights, views[:, 4], np.nan_to_num(states[:, 2:]))
        warps = warp_effects(feet(seen.found.boxes) / np.maximum(views[:, :2], 1), sights)
        shifts, spreads = np.zeros((len(poses), 2)), np.zeros((len(poses), 2, 2))
        for report, part in zip(reports, seen.parts, strict=True):
            if not report.geometry.calibrated:
                continue
            kind = bool(report.geometry.carrier), report.geometry.homography is not None
            camera = self._cameras.get(report.camera)
            if camera is None or camera.kind != kind:
                camera = self._start(report.camera, kind)
            own, pose, warp = columns_of(camera.number), poses[part], warps[part]
            # The clock's offset is already in the sightings' times.
            shifts[part] = pose @ (offsets.values[own] * _NOT_THE_CLOCK) + warp @ camera.warp.values
            spreads[part] = pose @ offsets.covariance[own, own] @ pose.transpose(0, 2, 1)
            spreads[part] += warp @ camera.warp.covariance @ warp.transpose(0, 2, 1)
            camera.waiting = _Corrected(
                tracks.serials[seen.tracks[part]], pose, warp, spreads[part]
            )
        tracks.positions[seen.tracks] += shifts
        tracks.covariances[seen.tracks] += spreads

    def teach(self, world: World, agreement: Agreement) -> None:
        dt = abs(world.now_s - self._taught_s)
        if dt < _LESSON_S or not self._cameras:
            return
        self._taught_s, tracks, offsets = world.now_s, world.tracks, self._offsets
        speeds = np.hypot(*np.nan_to_num(world.vehicles.states[tracks.owners, 2:]).T)
        weights = np.minimum(_STANDING_WEIGHT + speeds * dt / _FRESH_M, 1) * (
            tracks.scores > _SURE_SCORE
        )
        trust = weights / np.maximum(chi_squared(agreement.errors, agreement.spreads) / 4, 1)

        effects = np.zeros((len(tracks), 2, len(offsets.values)))
        effects[..., :GROUND] = (
            tracks.lifts[..., None]
            * self.ground.terms(world.vehicles.states[tracks.owners, :2])[:, None]
        )
        places, noise = agreement.places.copy(), tracks.covariances.copy()
        used, lessons = np.zeros(len(tracks), bool), []
        for name, camera in self._cameras.items():
            if camera.waiting is None:
                continue
            rows = np.searchsorted(tracks.serials, camera.waiting.serials).clip(max=len(tracks) - 1)
            alive = (tracks.serials[rows] == camera.waiting.serials) & (weights[rows] > 0)
            _note_agreement(name, camera, weights[rows[alive]], agreement, rows[alive])
            if camera.agreement < _HOPELESS_AGREEMENT:
                # What it has learnt is chance too, and would be wrong once the camera is mended.
                offsets.start(camera.number, moving=camera.kind[0])
                camera.warp = Warp(homography=camera.kind[1])
                continue
            alive &= agreement.matched[rows]
            rows, corrected, camera.waiting = rows[alive], camera.waiting[alive], None
            warps = corrected.warp_effects
            effects[rows, :, columns_of(camera.number)], used[rows] = corrected.pose_effects, True
            # To the offsets a warp is noise, or it would take the blame for a wrong clock.
            places[rows] -= warps @ camera.warp.values
            noise[rows] += (warps * camera.warp.usual) @ warps.transpose(
                0, 2, 1
            ) - corrected.spreads
            lessons.append((camera, rows, corrected))

        before = offsets.values
        if used.any():
            groups = np.unique(agreement.vehicles[used], return_inverse=True)[1]
            offsets.observe(
                effects[used], places[used], noise[used] / trust[used, None, None], groups
            )
        offsets.solve(dt, np.array([camera.doubt for camera in self._cameras.values()]))
        self.ground.plane = offsets.values[:GROUND]

        # The warps learn what is left. While the offsets still move, that can't be told.
        moves = ((effects @ (offsets.values - before)) ** 2).sum(axis=1)
        trust /= 1 + np.median(moves[used]) / _SETTLED_M**2 if used.any() else 1
        for camera, rows, corrected in lessons:
            if len(rows):
                spreads = (agreement.spreads[rows] - corrected.spreads) / trust[rows, None, None]
                camera.warp.learn(dt, corrected.warp_effects, agreement.errors[rows], spreads)

    def _start(self, name: str, kind: tuple[bool, bool]) -> _Camera:
        number = self._cameras[name].number if name in self._cameras else len(self._cameras)
        self._offsets.start(number, moving=kind[0])
        self._cameras[name] = _Camera(number, kind, Warp(homography=kind[1]))
        return self._cameras[name]


def _note_agreement(
    name: str, camera: _Camera, weights: Floats, agreement: Agreement, rows: Ints
) -> None:
    matched = float(weights @ agreement.matched[rows])
    count = matched + float(weights @ agreement.contested[rows])
    camera.agreement += (matched - count * camera.agreement) / (count + _AGREEMENT_SIGHTINGS)
    if camera.agreement < _HOPELESS_AGREEMENT and not camera.barred:
        _log.warning(
            "%s: its vehicles don't match the other cameras', so they are listed unmerged until "
            "they do. Check its clock and its pose.",
            name,
        )
    camera.barred = camera.agreement < (_FAIR_AGREEMENT if camera.barred else _HOPELESS_AGREEMENT)
