"""From the tracker's outcome to the merged list."""

from statistics import median_low

import numpy as np
from scipy.special import expit

from reid_ros.fusion.constants import SHAPE_FLOOR
from reid_ros.fusion.moment import MergedVehicles, Moment, Observations, Record
from reid_ros.fusion.synchronization.synchronizer import ReportSet
from reid_ros.fusion.synchronization.timeline import Timeline
from reid_ros.fusion.tracking.outcome import Outcome

_MAX_ABSORBED = 16
# Once only uncalibrated cameras have followed a road user for this long, its place is a guess.
_UNPLACED_S = 2.0
_PLACE = np.diag([1.0, 1, 0, 0])


class Publication:
    def __init__(self) -> None:
        self._ground_height_m = 0.0
        self._ground_heights_m: dict[str, float] = {}
        self._absorbed: dict[int, tuple[int, ...]] = {}

    def reset(self) -> None:
        self._absorbed.clear()

    def moment(self, outcome: Outcome, closed: ReportSet, time: Timeline, mapped: bool) -> Moment:
        self._note_ground(closed)
        self._note_merges(outcome)
        tracks, shapes, count = outcome.tracks, outcome.shapes, outcome.seen.bounds[-1]
        fresh = tracks["last_s"] - tracks["placed_s"] < _UNPLACED_S
        placed = np.where(tracks["located"] & fresh & mapped, 0, np.nan)[:, None]
        floors = (SHAPE_FLOOR * shapes["size"][:, :1, None]) ** 2 * _PLACE
        vehicles = MergedVehicles(
            ids=tracks["id"],
            labels=tracks["label"],
            existence=expit(tracks["existence"]),
            states=tracks["state"] + placed,
            covariances=tracks["covariance"] + floors + placed[..., None],
            headings=shapes["heading"],
            heading_variances=shapes["heading_variance"],
            sizes=shapes["size"],
            ground_heights=np.full(len(tracks), self._ground_height_m),
            last_seen_ns=time.origin_ns + (tracks["last_s"] * 1e9).round().astype(np.int64),
            carries_camera=tracks["carrier"] > 0,
        )
        boxes, verdicts = outcome.seen.boxes[:count], outcome.verdicts[:count]
        sources = [(closed.live.index(r.camera), r.stamp_ns) for r in closed.reports]
        cameras, stamps_ns = np.array(sources, np.int64).reshape(-1, 2)[boxes["report"]].T
        shared = verdicts["watchers"] > 1
        observations = Observations(
            vehicle_ids=verdicts["id"],
            cameras=cameras,
            stamps_ns=stamps_ns,
            track_ids=boxes["local_id"],
            boxes=boxes["box"],
            scores=boxes["score"],
            labels=boxes["label"],
            match_probabilities=np.where(shared, expit(verdicts["log_odds"]), 1),
            evidence=outcome.evidence[:count] * shared[:, None],
        )
        listed = np.flatnonzero(tracks["listed"])
        listed = listed[np.argsort(tracks["id"][listed])]
        ids = tracks["id"][listed].tolist()
        return Moment(
            time.now_ns,
            closed.live,
            vehicles[listed],
            observations[np.flatnonzero(verdicts["id"])],
            {id_: self._absorbed[id_] for id_ in ids if id_ in self._absorbed},
            Record(
                time.origin_ns,
                mapped,
                vehicles,
                tracks["serial"],
                observations,
                outcome.seen.boxes,
                outcome.verdicts,
                outcome.merges,
            ),
        )

    def _note_ground(self, closed: ReportSet) -> None:
        for report in closed.reports:
            if report.geometry.pose or report.geometry.ground_height_m:
                self._ground_heights_m[report.camera] = report.geometry.ground_height_m
        heights = {name: z for name, z in self._ground_heights_m.items() if name in closed.live}
        self._ground_heights_m = heights
        if heights:  # No one camera may lift the whole list.
            self._ground_height_m = median_low(heights.values())

    def _note_merges(self, outcome: Outcome) -> None:
        for kept, gone in (
            outcome.merges[["kept_id", "gone_id"]].tolist() if len(outcome.merges) else ()
        ):
            if gone:
                ids = (*self._absorbed.get(kept, ()), *self._absorbed.pop(gone, ()), gone)
                self._absorbed[kept] = ids[-_MAX_ABSORBED:]
        for id_ in outcome.ended.tolist():
            self._absorbed.pop(id_, None)
