"""Applies every camera's alignment to its sightings, and teaches it from the merged ones."""

import logging

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.boxes import feet
from reid_ros.fusion.alignment import CLOCK, Alignment, kind_of, sensitivities
from reid_ros.fusion.intake import Sightings
from reid_ros.fusion.matrices import chi_squared
from reid_ros.fusion.position_evidence import Agreement
from reid_ros.fusion.world import World
from reid_ros.report import CameraReport

_LESSON_S = 0.35
# A vehicle's own error of shape repeats until it has driven about this far.
_FRESH_M = 8.0
_STANDING_WEIGHT = 0.02
_SURE_SCORE = 1.5
_ANCHORING = 0.2
_log = logging.getLogger(__name__)


class Alignments:
    def __init__(self) -> None:
        self.cameras: dict[str, Alignment] = {}
        self._taught_s = 0.0
        self._waiting: dict[str, tuple[Ints, Floats, Floats]] = {}
        """Each camera's newest tracks, the state's effects on them, and the spread that adds."""

    def start_anew(self) -> None:
        """Forgets the tracks, and keeps what they taught."""
        self._waiting.clear()

    def barred(self, world: World) -> Bools:
        """By camera number, whether each one disagrees beyond repair."""
        return np.array([n in self.cameras and self.cameras[n].barred for n in world.cameras], bool)

    def clock_offsets_s(self) -> dict[str, float]:
        return {name: float(camera.state[CLOCK]) for name, camera in self.cameras.items()}

    def apply(self, world: World, reports: list[CameraReport], seen: Sightings) -> None:
        tracks = world.tracks
        if not len(seen.tracks):
            return
        views = np.array(
            [(r.geometry.width, r.geometry.height, *r.geometry.origin) for r in reports]
        )[seen.reports]
        effects = sensitivities(
            places=feet(seen.found.boxes) / np.maximum(views[:, :2], 1),
            sights=tracks.positions[seen.tracks] - views[:, 2:4],
            heights=views[:, 4],
            velocities=np.nan_to_num(world.vehicles.states[tracks.owners[seen.tracks], 2:]),
        )
        shifts, doubts = np.zeros((len(effects), 2)), np.zeros((len(effects), 2, 2))
        for report, part in zip(reports, seen.parts, strict=True):
            if not report.geometry.calibrated:
                continue
            camera = self.cameras.get(report.camera)
            if camera is None or camera.kind != kind_of(report.geometry):
                camera = self.cameras[report.camera] = Alignment(report.geometry)
            camera.origin, rows = report.geometry.origin[:2], effects[part]
            # The clock's offset is already in the sightings' times.
            shifts[part] = rows @ camera.state - rows[..., CLOCK] * camera.state[CLOCK]
            doubts[part] = rows @ camera.covariance @ rows.transpose(0, 2, 1)
            self._waiting[report.camera] = tracks.serials[seen.tracks[part]], rows, doubts[part]
        tracks.positions[seen.tracks] += shifts
        tracks.covariances[seen.tracks] += doubts

    def teach(self, world: World, agreement: Agreement) -> None:
        dt = abs(world.now_s - self._taught_s)
        if dt < _LESSON_S:
            return
        self._taught_s, tracks = world.now_s, world.tracks
        speeds = np.hypot(*np.nan_to_num(world.vehicles.states[tracks.owners, 2:]).T)
        weights = np.minimum(_STANDING_WEIGHT + speeds * dt / _FRESH_M, 1)
        weights *= (tracks.scores > _SURE_SCORE) & ~tracks.carriers
        matched = agreement.matched & (weights > 0)
        misfits = chi_squared(agreement.errors, agreement.spreads)
        doubts = (np.maximum(misfits / 4, 1) / np.maximum(weights, 1e-9))[:, None, None]
        errors = agreement.errors.copy()

        # Each vehicle's tracks repeat each other's errors, hence twice the noise.
        places, before = tracks.positions[matched], world.ground.state
        lifts, noise = agreement.lifts[matched], 2 * (agreement.spreads * doubts)[matched]
        world.ground.learn(dt, places, lifts, errors[matched], noise)
        errors[matched] -= (
            lifts * (world.ground.terms(places) @ (world.ground.state - before))[:, None]
        )

        for name, (serials, effects, own_spreads) in self._waiting.items():
            camera, rows = (
                self.cameras[name],
                np.searchsorted(tracks.serials, serials).clip(max=len(tracks) - 1),
            )
            alive = tracks.serials[rows] == serials
            used = matched[rows] & alive
            was_barred = camera.barred
            camera.age(
                dt,
                weights[rows[used]].sum(),
                weights[rows[agreement.contested[rows] & alive]].sum(),
            )
            if camera.barred and not was_barred:
                _log.warning(
                    "%s: its vehicles don't match the other cameras', so they are listed unmerged "
                    "until they do. Check its clock and its pose.",
                    name,
                )
            if used.any():
                rows = rows[used]
                noise = (agreement.spreads[rows] - own_spreads[used]) * doubts[rows]
                camera.learn(effects[used], errors[rows], noise)
        self._waiting.clear()
        self._anchor()

    def _anchor(self) -> None:
        """Cameras that all drift together still agree. The middle one is taken to be right."""
        cameras = [camera for camera in self.cameras.values() if not camera.barred]
        fixed = [camera for camera in cameras if not camera.kind[0]] or cameras
        if not fixed:
            return
        turn, clock = np.median([camera.state[2:4] for camera in fixed], axis=0) * _ANCHORING
        centre = np.mean([camera.origin for camera in fixed], axis=0)
        for camera in cameras:
            camera.state[2:4] -= turn, clock
            camera.state[:2] -= turn * (camera.origin - centre)[::-1] * (-1, 1)
        shift = np.median([camera.state[:2] for camera in fixed], axis=0) * _ANCHORING
        for camera in cameras:
            camera.state[:2] -= shift
