"""What tracklets and tracks look like, and what that says about each candidate pair."""

from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Ints, Records
from reid_ros.core.report import NO_STAMP, CameraReport, Descriptors
from reid_ros.core.table import Table
from reid_ros.fusion.constants import BLINK_S
from reid_ros.fusion.matrices import sums_by
from reid_ros.fusion.tracking.likeness import Likeness
from reid_ros.fusion.tracking.measurements import Measurements
from reid_ros.labels import UNKNOWN_VIEWPOINT
from reid_ros.matching import c2f

# A twin looks the same however long one watches, and a crop may show the vehicle in front.
_MOST = 6.0
_REMEMBERED_CROPS = 30.0
_WINDSHIELDS = 2
"""The front's and the back's, in the order of VIEWPOINTS."""


@dataclass
class _Tracklets(Table):
    keys: Ints
    tracks: Ints
    last_s: Floats
    described_ns: Ints
    sums: Floats
    """(N, D) of the coarse descriptors, each counted once."""
    counts: Floats
    viewpoints: Ints
    """Of the windshield, if it has one."""
    windshields: Floats


class Looks:
    """Only tracklets that have had a descriptor are held."""

    def __init__(self, likeness: Likeness) -> None:
        self._likeness = likeness
        self.strangers: set[str] = set()
        """The cameras whose descriptors come from other models."""
        self.reset()

    def reset(self) -> None:
        self._tracklets = _started(np.zeros(0, np.int64), 0, 0)
        self._rows = np.zeros(0, np.int64)
        """Of this moment's boxes' tracklets, or -1."""
        # By track, of its tracklets that have ended. A windshield that is unknown is NaN.
        self._sums, self._counts = np.zeros((0, 0)), np.zeros(0)
        self._windshields = np.zeros((0, _WINDSHIELDS, 0))

    def enter(
        self, seen: Measurements, owners: Ints, tracks: int, now_s: float
    ) -> tuple[Bools, Bools]:
        """Takes in the new descriptors. Says which boxes and which tracks have any."""
        self._make_room(tracks, *self._widths)
        self._retire(self._tracklets.last_s < now_s - BLINK_S, seen.boxes["tracklet"])
        rows = {key: row for row, key in enumerate(self._tracklets.keys.tolist())}
        keys = seen.boxes["tracklet"]
        self._rows = np.array([rows.get(key, -1) for key in keys.tolist()], np.int64)
        for index, source in enumerate(seen.sources):
            part = slice(*seen.bounds[index : index + 2])
            if self._comparable(
                source.report.camera, source.report.coarse, self._likeness.coarse_model
            ):
                self._describe(source.report, keys[part], self._rows[part])
        self.follow(owners)
        self._tracklets.last_s[self._rows[self._rows >= 0]] = now_s
        return self._rows >= 0, self._track_counts() > 0

    def follow(self, owners: Ints, merges: Records | None = None) -> None:
        """Moves the looks to the tracks that this moment's boxes have."""
        for kept, gone in merges[["kept", "gone"]].tolist() if merges is not None else ():
            self._tracklets.tracks[self._tracklets.tracks == gone] = kept
            self._sums[kept] += self._sums[gone]
            self._counts[kept] += self._counts[gone]
            ours = self._windshields[kept]
            np.copyto(ours, self._windshields[gone], where=np.isnan(ours))
        self._tracklets.tracks[self._rows[self._rows >= 0]] = owners[self._rows >= 0]

    def free(self, tracks: Ints) -> None:
        kept = ~np.isin(self._tracklets.tracks, tracks)
        self._tracklets.keep(kept)
        self._rows = np.append(np.cumsum(kept) - 1, -1)[self._rows]
        tracks = tracks[tracks < len(self._counts)]
        self._sums[tracks], self._counts[tracks], self._windshields[tracks] = 0, 0, np.nan

    def features(self, boxes: Ints, tracks: Ints) -> Floats:
        """(pairs, 5) whether both have descriptors, how many, the Siamese score, and C2F's shift.

        A track's looks leave out those of the box's own tracklet.
        """
        held, out = self._tracklets, np.zeros((len(boxes), 5))
        scored = np.flatnonzero(self._rows[boxes] >= 0)
        rows, columns = self._rows[boxes[scored]], tracks[scored]
        own = held.tracks[rows] == columns
        counts = self._track_counts()[columns] - own * held.counts[rows]
        scored, rows, columns, own, counts = (
            a[counts > 0.5] for a in (scored, rows, columns, own, counts)
        )
        if not len(scored):
            return out
        sums = self._sums + sums_by(held.tracks, held.sums, len(self._sums))
        theirs = (sums[columns] - own[:, None] * held.sums[rows]) / counts[:, None]
        ours = held.sums[rows] / held.counts[rows, None]
        out[scored, 0], out[scored, 1] = 1, np.minimum(held.counts[rows], 8)
        out[scored, 2], out[scored, 3] = (
            np.minimum(counts, 8),
            self._likeness.log_ratios(ours, theirs),
        )
        if self._widths[1]:
            out[scored, 4] = self._reranking(rows, columns, np.linalg.norm(ours - theirs, axis=1))
        out[:, 3:] = out[:, 3:].clip(-_MOST, _MOST)
        return out

    @property
    def _widths(self) -> tuple[int, int]:
        return self._sums.shape[1], self._windshields.shape[2]

    def _track_counts(self) -> Floats:
        held = self._tracklets
        return self._counts + np.bincount(held.tracks, held.counts, len(self._counts))

    def _make_room(self, tracks: int, coarse: int, fine: int) -> None:
        """The first descriptors to arrive tell their widths."""
        held, (had_coarse, had_fine) = self._tracklets, self._widths
        more = (
            max(tracks - len(self._counts), 0),
            max(coarse - had_coarse, 0),
            max(fine - had_fine, 0),
        )
        if any(more):
            self._sums = np.pad(self._sums, ((0, more[0]), (0, more[1])))
            self._counts = np.pad(self._counts, (0, more[0]))
            margins = (0, more[0]), (0, 0), (0, more[2])
            self._windshields = np.pad(self._windshields, margins, constant_values=np.nan)
            held.sums = np.pad(held.sums, ((0, 0), (0, more[1])))
            held.windshields = np.pad(held.windshields, ((0, 0), (0, more[2])))

    def _retire(self, stale: Bools, present: Ints) -> None:
        """Their tracks remember how they looked."""
        if not stale.any():
            return
        stale &= ~np.isin(self._tracklets.keys, present)
        ended = self._tracklets[stale]
        np.add.at(self._sums, ended.tracks, ended.sums)
        np.add.at(self._counts, ended.tracks, ended.counts)
        shown = ended[ended.viewpoints != UNKNOWN_VIEWPOINT]
        self._windshields[shown.tracks, shown.viewpoints] = shown.windshields
        self._tracklets.keep(~stale)

    def _describe(self, report: CameraReport, keys: Ints, rows: Ints) -> None:
        """Writes the rows of new tracklets into `rows`."""
        held, coarse, fine = self._tracklets, report.coarse, report.fine
        reranks = self._comparable(report.camera, fine, self._likeness.fine_model)
        self._make_room(0, coarse.values.shape[1], fine.values.shape[1] * reranks)
        described = coarse.stamps_ns != NO_STAMP
        if (first := described & (rows < 0)).any():
            rows[first] = len(held) + np.arange(first.sum())
            held.extend(_started(keys[first], *self._widths))
        if not described.any():
            return
        new = described & (coarse.stamps_ns != held.described_ns[rows])
        kept, changed = 1 - 1 / _REMEMBERED_CROPS, rows[new]
        held.sums[changed] = kept * held.sums[changed] + coarse.vectors(new)
        held.counts[changed] = kept * held.counts[changed] + 1
        held.described_ns[changed] = coarse.stamps_ns[new]
        if reranks:
            facing = (report.viewpoints >= 0) & (report.viewpoints < _WINDSHIELDS)
            shown = described & (fine.stamps_ns != NO_STAMP) & facing
            held.windshields[rows[shown]] = fine.vectors(shown)
            held.viewpoints[rows[shown]] = report.viewpoints[shown]

    def _reranking(self, rows: Ints, columns: Ints, coarse: Floats) -> Floats:
        held = self._tracklets
        # Each track shows the windshield of its oldest tracklet, which nothing is compared with.
        shown = np.flatnonzero(held.viewpoints != UNKNOWN_VIEWPOINT)[::-1]
        sources = np.full((len(self._counts), _WINDSHIELDS), -1)
        sources[held.tracks[shown], held.viewpoints[shown]] = shown
        viewpoints = held.viewpoints[rows]
        theirs, source = self._windshields[columns, viewpoints], sources[columns, viewpoints]
        living = np.isnan(theirs[:, 0]) & (source >= 0) & (source != rows)
        theirs[living] = held.windshields[source[living]]
        fine = np.linalg.norm(held.windshields[rows] - theirs, axis=1)
        order = np.lexsort((coarse, rows))
        ranks = np.empty(len(rows), np.int64)
        ranks[order] = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
        comparable = (viewpoints != UNKNOWN_VIEWPOINT) & ~np.isnan(fine) & (ranks < c2f.NEAREST)
        return self._likeness.reranking(coarse, fine, comparable)

    def _comparable(self, camera: str, descriptors: Descriptors, model: str | None) -> bool:
        if model and descriptors.model not in (model, ""):
            self.strangers.add(camera)
        return descriptors.model == model and descriptors.values.shape[1] > 0


def _started(keys: Ints, coarse: int, fine: int) -> _Tracklets:
    count = len(keys)
    return _Tracklets(
        keys.copy(),
        np.zeros(count, np.int64),
        np.zeros(count),
        np.full(count, NO_STAMP),
        np.zeros((count, coarse)),
        np.zeros(count),
        np.full(count, UNKNOWN_VIEWPOINT),
        np.zeros((count, fine)),
    )
