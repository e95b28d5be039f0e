"""Enters a moment's reports into the camera tracks."""

from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
from scipy.special import logit

from reid_ros.arrays import Floats, Ints
from reid_ros.fusion.localization import USUAL_SIZES, Sightlines, locate
from reid_ros.fusion.matrices import EYE, outers, sums_by
from reid_ros.fusion.standing_heading import estimate_standing_headings
from reid_ros.fusion.world import World
from reid_ros.labels import PEDESTRIAN
from reid_ros.report import CameraReport, Detections

# An error of pose or of shape repeats from frame to frame: sightings this far apart count in full.
_INDEPENDENT_S = 0.35
_TRACK_TIMEOUT_S = 1.2
_SCORE_MEMORY = 0.6
# Stamps are often the times at which frames arrived, not those at which they were exposed.
_STAMP_SIGMA_S = 0.04
_CARRIER_SIGMA_M = 1.0
_CARRIER_SCORE = 10.0
_SIZE_MEMORY = 20.0
_IMPOSSIBLE_CHI2 = 16.0
_NO_BOXES = Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, np.int64))


@dataclass(frozen=True)
class Sightings:
    """A moment's boxes, in the order of its reports."""

    found: Detections
    local_ids: Ints
    reports: Ints
    """Indices into the moment's reports."""
    tracks: Ints
    """Rows of the tracks."""
    parts: list[slice]
    """Each report's boxes."""


class Intake:
    def __init__(self, world: World) -> None:
        self._world = world
        self._headings_s = -np.inf
        self._serials: dict[tuple[object, ...], int] = {}

    def enter(
        self, reports: list[CameraReport], times_s: Floats, live: tuple[str, ...]
    ) -> Sightings:
        world = self._world
        cameras = np.array(
            [world.cameras.setdefault(r.camera, len(world.cameras)) for r in reports], np.int64
        )
        self._retire(cameras, live)
        found = Detections.joined(_NO_BOXES, *(report.detections for report in reports))
        bounds = np.cumsum([0, *(len(report.detections) for report in reports)])
        sources = np.repeat(np.arange(len(reports)), np.diff(bounds))
        keys: list[tuple[object, ...]] = [
            (report.camera, report.run_id, track_id)
            for report in reports
            for track_id in report.track_ids.tolist()
        ]
        rows = self._sighted(keys, cameras[sources], times_s[sources], found.labels)
        if len(rows):
            world.ground.centre_on(
                np.array([r.geometry.origin[:2] for r in reports if r.geometry.calibrated])
            )
            evens = np.array([report.even_score for report in reports])
            each = [Sightlines.of(r.geometry, r.detections.boxes, r.truncated) for r in reports]
            self._locate(rows, lines := Sightlines.joined(*each), found, evens[sources])
            if world.now_s - self._headings_s >= _INDEPENDENT_S:
                self._headings_s = world.now_s
                estimate_standing_headings(world, rows, lines)
        self._enter_carriers(reports, cameras, times_s)
        fresh = world.tracks.weights > 0
        np.maximum.at(world.vehicles.last_s, world.tracks.owners[fresh], world.tracks.last_s[fresh])
        local_ids = np.array([key[-1] for key in keys], np.int64)
        return Sightings(found, local_ids, sources, rows, list(starmap(slice, pairwise(bounds))))

    def _retire(self, reporting: Ints, live: tuple[str, ...]) -> None:
        world, tracks = self._world, self._world.tracks
        ended = ~tracks.current & (tracks.last_s < world.now_s - _TRACK_TIMEOUT_S)
        if ended.any():
            gone = set(tracks.serials[ended].tolist())
            self._serials = {key: s for key, s in self._serials.items() if s not in gone}
            world.end_tracks(ended)
        standing = np.array([name in live for name in world.cameras], bool)
        standing[reporting] = False
        tracks.current &= standing[tracks.cameras]
        tracks.weights[:] = 0

    def _sighted(
        self, keys: list[tuple[object, ...]], cameras: Ints, times_s: Floats, labels: Ints
    ) -> Ints:
        """The rows of these tracks, which are started if they are new."""
        world = self._world
        serials = np.array([self._serials.get(key, -1) for key in keys], np.int64)
        new = np.flatnonzero(serials < 0)
        if len(new):
            serials[new] = world.serials(len(new))
            self._serials.update({keys[row]: int(serials[row]) for row in new.tolist()})
            world.start_tracks(serials[new], cameras[new], times_s[new], labels[new])
        tracks = world.tracks
        rows = np.searchsorted(tracks.serials, serials)
        tracks.weights[rows] = np.clip((times_s - tracks.last_s[rows]) / _INDEPENDENT_S, 0.01, 1)
        tracks.last_s[rows], tracks.current[rows], tracks.cameras[rows] = times_s, True, cameras
        return rows

    def _locate(self, rows: Ints, lines: Sightlines, found: Detections, evens: Floats) -> None:
        tracks, vehicles = self._world.tracks, self._world.vehicles
        owners, count, ground = tracks.owners[rows], len(vehicles), self._world.ground
        with np.errstate(invalid="ignore", divide="ignore"):
            fixes = locate(
                lines,
                vehicles.sizes[owners],
                vehicles.headings[owners],
                vehicles.heading_variances[owners],
                ground,
            )
        jitter = outers(np.nan_to_num(vehicles.states[owners, 2:]) * _STAMP_SIGMA_S)
        tracks.lifts[rows] = fixes.lifts
        tracks.positions[rows], tracks.covariances[rows] = (
            fixes.positions,
            fixes.covariances + jitter,
        )

        scores = logit(found.scores.clip(0.01, 0.9999)) - logit(evens)
        # People vary little in size, so a box that no person on the ground could give shows none.
        excess = np.nan_to_num(fixes.misfits - _IMPOSSIBLE_CHI2).clip(0, _IMPOSSIBLE_CHI2)
        scores -= excess / 2 * (found.labels == PEDESTRIAN)
        first = tracks.first_s[rows] == tracks.last_s[rows]
        gain = np.where(first, 1, tracks.weights[rows] * _SCORE_MEMORY)
        tracks.scores[rows] += gain * (scores - tracks.scores[rows])
        np.add.at(vehicles.votes, (owners, found.labels), found.scores)

        trust = np.nan_to_num(
            tracks.weights[rows] * found.scores / np.maximum(fixes.misfits / 4, 1)
        )
        trust[lines.cuts.any(axis=1)] = 0
        vehicles.size_weights += np.bincount(owners, trust, count)
        steps = sums_by(owners, np.nan_to_num(fixes.size_steps) * trust[:, None], count)
        vehicles.sizes += steps / np.clip(vehicles.size_weights / 2, 1, _SIZE_MEMORY)[:, None]
        usual = USUAL_SIZES[vehicles.labels]
        np.clip(vehicles.sizes, 0.6 * usual, (2.5, 1.35, 1.9) * usual, out=vehicles.sizes)

    def _enter_carriers(self, reports: list[CameraReport], cameras: Ints, times_s: Floats) -> None:
        """A vehicle that carries cameras is known to be where they are."""
        carried = {
            report.geometry.carrier: index
            for index, report in enumerate(reports)
            if report.geometry.carrier and report.geometry.calibrated
        }
        if not carried:
            return
        sources = list(carried.values())
        keys: list[tuple[object, ...]] = [(name,) for name in carried]
        rows = self._sighted(
            keys, cameras[sources], times_s[sources], np.zeros(len(keys), np.int64)
        )
        tracks = self._world.tracks
        tracks.carriers[rows], tracks.scores[rows] = True, _CARRIER_SCORE
        for row, source in zip(rows, sources, strict=True):
            geometry = reports[source].geometry
            tracks.positions[row] = geometry.origin[:2]
            tracks.covariances[row] = (_CARRIER_SIGMA_M**2 + geometry.position_sigma_m**2) * EYE
