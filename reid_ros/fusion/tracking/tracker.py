"""The tracker. `Tracker.update` states the order of its steps."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from reid_ros.core.arrays import Floats, Floats32, Ints, Records
from reid_ros.fusion.corrections import CLOCK
from reid_ros.fusion.localization import locate
from reid_ros.fusion.tracking import births, motion
from reid_ros.fusion.tracking.candidates import Pairs, candidates
from reid_ros.fusion.tracking.consensus import consensus
from reid_ros.fusion.tracking.coverage import no_coverage
from reid_ros.fusion.tracking.decisions import RESUME_LOG_ODDS, decide, gate
from reid_ros.fusion.tracking.existence import update_existence
from reid_ros.fusion.tracking.features import APPEARANCE, RERANKING, features
from reid_ros.fusion.tracking.listing import expired, list_tracks
from reid_ros.fusion.tracking.looks import Looks
from reid_ros.fusion.tracking.measurements import Measurements
from reid_ros.fusion.tracking.model import AssociationModel, squashed
from reid_ros.fusion.tracking.outcome import VERDICT, Outcome, Scoring, judge
from reid_ros.fusion.tracking.rivals import rivals
from reid_ros.fusion.tracking.shapes import estimate_axes
from reid_ros.fusion.tracking.store import Store
from reid_ros.fusion.tracking.updates import update
from reid_ros.settings import FusionSettings

_FIRST_PERIOD_S = 0.1
_REMOUNTED_M = 1.0
_IN_THE_MAP = "located", "driven", "state", "covariance", "trail_steps", "past_velocity"


@dataclass(frozen=True)
class SitePrior:
    """What auto-calibration has learnt. The tracker only reads it."""

    corrections: Records
    """By camera number."""
    flow: Records


class Tracker:
    def __init__(
        self, settings: FusionSettings, model: AssociationModel, looks: Looks | None, first_id: int
    ) -> None:
        self.settings = settings
        self.counts = Counter(
            merges=0, splits=0, reranked_pairs=0, decisions_changed_by_reranking=0
        )
        self._model, self._looks = model, looks
        self._next_id, self._serial = first_id, 0
        self._coverage = no_coverage(0)
        self.reset()

    @property
    def tracks(self) -> Records:
        """To be read only."""
        return self._in_use.tracks

    def reset(self) -> None:
        """Forgets the tracks. No id is used again."""
        self._store = self._in_use = Store.empty(0, 0)
        self._now_s = 0.0
        if self._looks:
            self._looks.reset()

    def forget_places(self) -> None:
        """For a new map. The tracks go on, by their tracklets."""
        for name in _IN_THE_MAP:
            self._store.tracks[name] = 0
        self._store.views["position"], self._store.views["shared_s"] = np.nan, 0
        self._store.tracks["size_precision"] = self._store.tracks["size_pull"] = 0
        self._coverage[:] = 0

    def forget_camera(self, number: int) -> None:
        if number < len(self._store.cameras):
            self._store.forget_camera(number)
        self._coverage[number : number + 1] = 0

    def update(
        self, seen: Measurements, live: Collection[int], site: SitePrior, now_s: float
    ) -> Outcome:
        dt, self._now_s = now_s - self._now_s, now_s
        self._prepare(seen, live, site)
        store, boxes, lines = self._in_use, seen.boxes, seen.lines
        every, by_position = np.arange(len(boxes)), self.settings.evidence != "appearance"
        motion.predict(store.tracks, dt)

        # Every box begins with its tracklet's track, or a new one.
        owners = np.empty(len(boxes), np.int64)
        births.follow_tracklets(store, boxes, owners)
        store = self._start_tracks(boxes, owners)
        fixes = locate(lines, every, store.shapes, owners)
        births.place_tracks(store.tracks, owners, fixes, site.flow)
        births.shift_boxes(store.tracks, boxes, lines, owners, site.corrections)
        estimate_axes(store, lines, owners, now_s)

        # The model judges that track, and the others that the box may show.
        described = np.zeros(len(boxes), bool), np.zeros(len(store.tracks), bool)
        if self._looks:
            described = self._looks.enter(seen, owners, len(self._store.tracks), now_s)
        pairs = candidates(store, boxes, lines, owners, fixes, described, by_position, now_s)
        agreed = consensus(store, boxes, pairs, len(seen.sources), now_s)
        priors = site.flow, self._coverage
        values = features(store, boxes, lines, pairs, agreed, priors, by_position, now_s)
        if self._looks and described[0].any():
            values[:, APPEARANCE:] = self._looks.features(pairs.boxes, pairs.tracks)
        alone, summary = self._model.alone(inputs := squashed(values))
        context = rivals(store, boxes, pairs, alone, len(seen.sources))
        logits = self._model.among(summary, context)
        if by_position:
            gate(logits, pairs, agreed, store.tracks)
        scoring = Scoring(
            pairs.boxes, store.tracks["serial"][pairs.tracks], inputs, context, logits
        )
        appearance = self._appearance_shares(pairs, scoring, alone)

        # Boxes leave and join tracks, and those that are left over start new ones.
        owners, chosen, merges, splits = decide(
            store, boxes, pairs, logits, logit(self.settings.merge_probability)
        )
        self.counts["merges"] += len(merges)
        self.counts["splits"] += splits
        fixes, shared = pairs.fixes[chosen], agreed[chosen]
        shared["others"] *= owners >= 0
        if splits:
            store = self._start_tracks(boxes, owners)
        births.place_tracks(store.tracks, owners, fixes, site.flow)
        if self._looks:
            self._looks.follow(owners, merges)
        self._free(merges["gone"])

        update(store, boxes, lines, owners, fixes, shared, now_s)
        ended = np.zeros(len(store.tracks), np.int64)
        self._serial = births.restart_reversed(store.tracks, self._serial, now_s, ended)
        verdicts = np.zeros(len(boxes), VERDICT)
        judge(store, boxes, pairs, agreed, alone, logits, owners, chosen, verdicts)
        for kept, log_odds in merges[["kept", "log_odds"]].tolist() if len(merges) else ():
            # What was said of a box before its track merged is not about that merge.
            verdicts["log_odds"][(owners == kept) & (chosen == pairs.starts[:-1])] = log_odds
        update_existence(store, self._coverage, dt)
        least = logit(self.settings.existence_probability)
        self._next_id = list_tracks(store.tracks, least, self._next_id, now_s)
        verdicts["id"] = store.tracks["id"][owners] * store.tracks["listed"][owners]
        over = expired(store.tracks, self.settings.gallery_s, now_s)
        ended[over] = store.tracks["id"][over]
        self._free(over)

        evidence = appearance[chosen]
        evidence[:, 0] = verdicts["log_odds"] - evidence[:, 1] - evidence[:, 2]
        rows = np.flatnonzero(store.tracks["listed"] | (store.tracks["watchers"] > 0))
        tracks, shapes = store.tracks[rows], store.shapes[rows]
        return Outcome(
            seen, verdicts, evidence, rows, tracks, shapes, merges, ended[ended > 0], scoring
        )

    def likenesses(self, boxes: Ints, rows: Ints) -> Floats:
        """The Siamese scores of pairs of the latest moment's boxes and of tracks, or 0."""
        return self._looks.features(boxes, rows)[:, 3] if self._looks else np.zeros(len(boxes))

    def _start_tracks(self, boxes: Records, owners: Ints) -> Store:
        store = self._in_use = self._store.in_use(int(np.count_nonzero(owners < 0)))
        self._serial = births.start_tracks(store, boxes, owners, self._serial, self._now_s)
        return store

    def _prepare(self, seen: Measurements, live: Collection[int], site: SitePrior) -> None:
        """Makes room for this moment, and notes its cameras."""
        store, count = self._store, len(site.corrections)
        # A box may start one track before association, and another after it.
        needed = len(self._in_use.tracks) + 2 * len(seen.boxes)
        if needed > len(store.tracks) or count > len(store.cameras):
            store = self._store = store.grown(needed + needed // 4, count)
            self._in_use = store.in_use(0)
        if count > len(self._coverage):
            self._coverage = np.vstack([self._coverage, no_coverage(count - len(self._coverage))])
        cameras = store.cameras
        cameras["report"], cameras["live"] = -1, False
        cameras["live"][list(live)] = True
        for index, source in enumerate(seen.sources):
            camera, geometry = cameras[source.camera], source.report.geometry
            known, origin = camera["period_s"] > 0, geometry.origin
            if known and math.dist(camera["origin"].tolist(), origin.tolist()) > _REMOUNTED_M:
                self._coverage[source.camera] = 0
            period_s = max(source.time_s - camera["time_s"], 1e-3) if known else _FIRST_PERIOD_S
            camera["origin"], camera["time_s"], camera["period_s"] = origin, source.time_s, period_s
            camera["report"], camera["moving"] = index, bool(geometry.carrier)
        cameras["clock_variance"] = site.corrections["offsets_covariance"][:, CLOCK, CLOCK]
        for name in ("agreement", "barred"):
            cameras[name] = site.corrections[name]

    def _free(self, rows: Ints) -> None:
        if len(rows):
            self._store.free(rows)
            if self._looks:
                self._looks.free(rows)

    def _appearance_shares(self, pairs: Pairs, scoring: Scoring, alone: Floats32) -> Floats:
        """(pairs, 3) with what the Siamese score and C2F add to the log-odds in the last two."""
        shares = np.zeros((len(alone), 3))
        if not len(rows := np.flatnonzero(scoring.inputs[:, APPEARANCE])):
            return shares
        inputs = scoring.inputs[rows]
        reranked = inputs[:, RERANKING] != 0
        inputs[:, RERANKING] = 0
        plain = (
            np.where(reranked, self._model.alone(inputs)[0], alone[rows])
            if reranked.any()
            else alone[rows]
        )
        inputs[:, APPEARANCE:] = 0
        shares[rows, 1], shares[rows, 2] = plain - self._model.alone(inputs)[0], alone[rows] - plain
        if reranked.any():
            watched = self._store.tracks["watchers"][pairs.tracks] > 0
            needed = np.where(watched, logit(self.settings.merge_probability), RESUME_LOG_ODDS)
            needed[pairs.starts[:-1]] = 0
            changed = (scoring.logits > needed) != (scoring.logits - shares[:, 2] > needed)
            self.counts["reranked_pairs"] += int(reranked.sum())
            self.counts["decisions_changed_by_reranking"] += int(changed.sum())
        return shares
