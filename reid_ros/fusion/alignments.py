"""Applies every camera's alignment to its sightings, and teaches it from the merged ones."""

import numpy as np

from reid_ros.arrays import Floats, Ints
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


class Alignments:
    def __init__(self) -> None:
        self.cameras: dict[str, Alignment] = {}
        self._taught_s: dict[str, float] = {}
        self._anchored_s = 0.0
        self._batches: list[tuple[str, Ints, Floats, Floats]] = []

    def clock_offsets_s(self) -> dict[str, float]:
        return {name: float(camera.state[CLOCK]) for name, camera in self.cameras.items()}

    def apply(self, world: World, reports: list[CameraReport], seen: Sightings) -> None:
        tracks = world.tracks
        self._batches = []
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
            self._batches.append((report.camera, seen.tracks[part], rows, doubts[part]))
        tracks.positions[seen.tracks] += shifts
        tracks.covariances[seen.tracks] += doubts

    def teach(self, world: World, agreement: Agreement) -> None:
        tracks = world.tracks
        if abs(world.now_s - self._anchored_s) > _LESSON_S:
            self._anchored_s = world.now_s
            self._anchor()
        for name, rows, effects, doubts in self._batches:
            dt = world.now_s - self._taught_s.setdefault(name, world.now_s)
            if 0 <= dt < _LESSON_S:
                continue
            self._taught_s[name], dt = world.now_s, abs(dt)
            camera = self.cameras[name]
            speeds = np.hypot(*effects[..., CLOCK].T)
            weights = np.minimum(_STANDING_WEIGHT + speeds * dt / _FRESH_M, 1) * (
                tracks.scores[rows] > _SURE_SCORE
            )
            matched = agreement.matched[rows] & (weights > 0)
            camera.age(dt, weights[matched].sum(), weights[agreement.contested[rows]].sum())
            if matched.any():
                errors, spreads = agreement.errors[rows[matched]], agreement.spreads[rows[matched]]
                trust = weights[matched] / np.maximum(chi_squared(errors, spreads) / 4, 1)
                camera.learn(
                    effects[matched], errors, (spreads - doubts[matched]) / trust[:, None, None]
                )

    def _anchor(self) -> None:
        """Cameras that all drift together still agree. The middle one is taken to be right."""
        cameras = list(self.cameras.values())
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
