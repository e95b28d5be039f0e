"""Chooses the vehicles that are listed, and gives them their ids."""

from statistics import median_low

import numpy as np
from scipy.special import expit

from reid_ros.fusion.intake import Sightings
from reid_ros.fusion.matrices import EYE
from reid_ros.fusion.moment import MergedVehicles, Moment, Observations
from reid_ros.fusion.synchronizer import ReportSet
from reid_ros.fusion.timeline import Timeline
from reid_ros.fusion.world import World

# Of its length. No number of sightings averages away that a vehicle is not the shape we assume.
_SHAPE_ERROR = 0.065


class Publication:
    def __init__(self, min_existence: float, first_id: int) -> None:
        self.min_existence = min_existence
        self._next_id = first_id
        self._ground_height_m = 0.0
        self._ground_heights_m: dict[str, float] = {}

    def moment(
        self, world: World, closed: ReportSet, seen: Sightings, time: Timeline, mapped: bool
    ) -> Moment:
        tracks, vehicles = world.tracks, world.vehicles
        existence = expit(vehicles.existence)
        listed = (existence >= self.min_existence) & np.isfinite(vehicles.last_s)
        new = np.flatnonzero(listed & (vehicles.ids == 0))
        vehicles.ids[new] = self._next_id + np.arange(len(new))
        self._next_id += len(new)
        for report in closed.reports:
            if report.geometry.pose or report.geometry.ground_height_m:
                self._ground_heights_m[report.camera] = report.geometry.ground_height_m
        heights = {name: z for name, z in self._ground_heights_m.items() if name in closed.live}
        self._ground_heights_m = heights
        if heights:  # No one camera may lift the whole list.
            self._ground_height_m = median_low(heights.values())

        carries = np.zeros(len(vehicles), bool)
        carries[tracks.owners[tracks.carriers]] = True
        ids = vehicles.ids[listed]
        covariances = vehicles.covariances[listed]
        covariances[:, :2, :2] += (_SHAPE_ERROR * vehicles.sizes[listed, :1, None]) ** 2 * EYE
        merged = MergedVehicles(
            ids=ids,
            labels=vehicles.labels[listed],
            existence=existence[listed],
            states=vehicles.states[listed] + (0 if mapped else np.nan),
            covariances=covariances,
            headings=vehicles.headings[listed],
            heading_variances=vehicles.heading_variances[listed],
            sizes=vehicles.sizes[listed],
            ground_heights=np.full(len(ids), self._ground_height_m),
            last_seen_ns=time.origin_ns + np.round(vehicles.last_s[listed] * 1e9).astype(np.int64),
            carries_camera=carries[listed],
        )
        owners, evidence = tracks.owners[seen.tracks], tracks.evidence[seen.tracks]
        sources = [(closed.live.index(r.camera), r.stamp_ns) for r in closed.reports]
        cameras, stamps_ns = np.array(sources, np.int64).reshape(-1, 2)[seen.reports].T
        observations = Observations(
            vehicle_ids=vehicles.ids[owners],
            cameras=cameras,
            stamps_ns=stamps_ns,
            track_ids=seen.local_ids,
            boxes=seen.found.boxes,
            scores=seen.found.scores,
            labels=seen.found.labels,
            match_probabilities=np.where(
                world.watchers()[owners] > 1, expit(evidence.sum(axis=1)), 1
            ),
            evidence=evidence,
        )
        absorbed = {id_: world.absorbed[id_] for id_ in ids.tolist() if id_ in world.absorbed}
        return Moment(time.now_ns, closed.live, merged, observations[listed[owners]], absorbed)
