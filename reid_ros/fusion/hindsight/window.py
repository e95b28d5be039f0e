"""The lists of some consecutive moments, worked out again from all of them."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Ints, Records
from reid_ros.fusion.hindsight.identities import Boxes, final_ids
from reid_ros.fusion.hindsight.smoothing import headings, smoothed
from reid_ros.fusion.localization import FIX
from reid_ros.fusion.moment import MergedVehicles, Moment, Observations, Record

# A road user stays listed while it is out of sight for this long, or gets no further than this.
_BRIDGED_S, _BRIDGED_M = 3.0, 4.0


class Window:
    def __init__(self, held: list[tuple[Moment, Record]], settled: dict[int, int]) -> None:
        self._moments, records = [moment for moment, _ in held], [record for _, record in held]
        self._records, first = records, records[0]
        self._times_s = (
            np.array([moment.stamp_ns - first.origin_ns for moment in self._moments]) / 1e9
        )
        boxes, self._verdicts, merges = (
            _joined([getattr(record, name) for record in records])
            for name in ("boxes", "verdicts", "merges")
        )
        self._real = boxes["carrier"] == 0
        self._vehicles = MergedVehicles.joined(*(record.vehicles for record in records))
        steps, owners = (
            np.repeat(np.arange(len(records)), [len(getattr(record, name)) for record in records])
            for name in ("boxes", "serials")
        )
        # For each box, the row of its track at that moment.
        keys = np.concatenate([record.serials for record in records]) * len(records) + owners
        order, serials = np.argsort(keys), self._verdicts["serial"]
        self._rows = order[np.searchsorted(keys, serials * len(records) + steps, sorter=order)]
        self._boxes = Boxes(
            steps,
            boxes["camera"] * len(records) + steps,
            boxes["time_s"],
            serials,
            self._vehicles.ids[self._rows],
            self._vehicles.existence[self._rows],
            self._verdicts["other"],
            self._verdicts["other_log_odds"],
        )
        lag_s = float(np.abs(boxes["time_s"] - self._times_s[steps]).max(initial=0))
        self._ids = final_ids(
            self._boxes, merges, settled, (self._times_s[0] + lag_s, self._times_s[-1] - lag_s)
        )
        self._shown = _surest_in_each_image(self._boxes.images, self._ids, boxes["score"])

    def settled(self, start: int, end: int) -> dict[int, int]:
        """For the tracks from `start` on, of the road users that are listed before `end`."""
        steps, ids = self._boxes.moments, self._ids
        rows = (steps >= start) & (ids > 0) & np.isin(ids, ids[steps < end])
        return dict(zip(self._boxes.serials[rows].tolist(), ids[rows].tolist(), strict=True))

    def moments(self, start: int, end: int) -> list[Moment]:
        rows = np.flatnonzero(self._shown)
        rows = rows[np.argsort(self._ids[rows], kind="stable")]
        groups = np.split(rows, np.flatnonzero(np.diff(self._ids[rows])) + 1) if len(rows) else []
        lives = [(np.zeros(0, np.int64), self._vehicles[rows[:0]])]
        lives += [self._life(group) for group in groups if self._boxes.moments[group[0]] < end]
        steps = np.concatenate([steps for steps, _ in lives])
        order = np.argsort(steps, kind="stable")
        listed = MergedVehicles.joined(*(vehicles for _, vehicles in lives))
        seen = Observations.joined(*(record.observations for record in self._records))
        seen, shown = (
            replace(seen, vehicle_ids=self._ids[self._real]),
            np.flatnonzero(self._shown[self._real]),
        )
        ends = (
            pairwise(np.searchsorted(each, np.arange(start, end + 1)).tolist())
            for each in (steps[order], self._boxes.moments[self._real][shown])
        )
        return [
            Moment(moment.stamp_ns, moment.cameras, listed[order[a:b]], seen[shown[c:d]], {})
            for moment, (a, b), (c, d) in zip(self._moments[start:end], *ends, strict=True)
        ]

    def _life(self, rows: Ints) -> tuple[Ints, MergedVehicles]:
        """The moments in which the road user of these boxes is listed, and how."""
        at = self._boxes.moments[rows]
        steps = np.arange(at[0], at[-1] + 1)
        latest = np.searchsorted(at, steps, "right") - 1
        life = self._vehicles[self._rows[rows[latest]]]
        label = int(np.bincount(life.labels).argmax())
        life.ids[:], life.labels[:] = self._ids[rows[0]], label
        life.sizes[:] = np.median(life.sizes[len(life) // 3 :], axis=0)
        life.existence[:], life.carries_camera[:] = life.existence.mean(), life.carries_camera.any()
        placed = rows[~np.isnan(self._verdicts["position"][rows, 0])]
        if len(placed) and self._records[0].mapped:
            fixes, when = np.zeros(len(placed), FIX), self._boxes.moments[placed]
            for name in ("position", "covariance"):
                fixes[name] = self._verdicts[name][placed]
            lags_s = self._boxes.times_s[placed] - self._times_s[when]
            states, covariances = smoothed(self._times_s[steps], label, fixes, when - at[0], lags_s)
            part = slice(when[0] - at[0], when[-1] - at[0] + 1)
            life.states[part], life.covariances[part] = states[part], covariances[part]
            if found := headings(states, covariances, label):
                life.headings[:], life.heading_variances[:] = found
        before, after = at[latest], at[np.searchsorted(at, steps)]
        way_m = np.hypot(*(life.states[after - at[0], :2] - life.states[before - at[0], :2]).T)
        gaps_s, seen_s = self._times_s[after] - self._times_s[before], np.diff(self._times_s[steps])
        # What flickers at one spot is listed only while it is seen.
        steady = (gaps_s[1:] <= _BRIDGED_S / 3) @ seen_s >= seen_s.sum() / 2
        steady |= np.ptp(life.states[:, :2], axis=0).max() > _BRIDGED_M
        bridged = (gaps_s == 0) | (steady & ((gaps_s <= _BRIDGED_S) | (way_m < _BRIDGED_M)))
        return steps[bridged], life[bridged]


def _joined(parts: list[Records]) -> Records:
    """NumPy would compare the fields of every two."""
    return np.frombuffer(b"".join(part.tobytes() for part in parts), parts[0].dtype)


def _surest_in_each_image(images: Ints, ids: Ints, scores: Floats) -> Bools:
    order = np.lexsort((-scores, ids, images))
    repeats = (np.diff(images[order], prepend=-1) == 0) & (np.diff(ids[order], prepend=-1) == 0)
    shown = ids > 0
    shown[order[repeats]] = False
    return shown
