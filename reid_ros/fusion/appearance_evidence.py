"""What appearance says about each link: the Siamese score of two tracks' means, and C2F."""

import logging

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.links import Links
from reid_ros.fusion.matrices import sums_by
from reid_ros.fusion.vehicles import WINDSHIELDS
from reid_ros.fusion.world import World
from reid_ros.labels import UNKNOWN_VIEWPOINT
from reid_ros.matching import c2f
from reid_ros.matching.matcher import Matcher
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import Device
from reid_ros.report import NO_STAMP, CameraReport, Descriptors

# A twin looks the same however long one watches, and a crop may show the vehicle in front.
_MOST, _LEAST = 3.8, -4.0
_REMEMBERED_CROPS = 30.0
_log = logging.getLogger(__name__)


class AppearanceEvidence:
    def __init__(self, models: Bundle, device: Device, rerank: bool) -> None:
        self._matcher = Matcher(models, device)
        self._thresholds = models["matcher"].card.thresholds
        self._coarse_model = models["embedding"].hash
        self._fine = models.get("fine") if rerank else None
        self._widths: dict[str, int] = {}
        self.strangers: set[str] = set()
        """The cameras whose descriptors come from other models."""

    def misfit(self, report: CameraReport) -> str | None:
        """Why descriptors that claim to be of our models are not, if they are not."""
        for descriptors in (report.coarse, report.fine):
            model, width = descriptors.model, descriptors.values.shape[1]
            if width and width != self._widths.get(model) and not self._learn(model, width):
                return "its descriptors are not as long as their model's"
        return None

    def _learn(self, model: str, width: int) -> bool:
        """Whether that can be the model's width. Not every model's card states it."""
        if self._fine and model == self._fine.hash:
            fits = width == self._fine.card.options.get("width", width)
        elif model == self._coarse_model:
            fits = self._matcher_takes(width)
        else:
            return True
        return fits and self._widths.setdefault(model, width) == width

    def _matcher_takes(self, width: int) -> bool:
        try:
            self._matcher.logits(*np.zeros((2, 1, width)))
        except (RuntimeError, ValueError, IndexError):
            return False
        return True

    def enter(self, world: World, report: CameraReport, rows: Ints) -> None:
        """Adds the report's new descriptors to its tracks, which have these rows."""
        tracks, coarse, fine = world.tracks, report.coarse, report.fine
        if not self._comparable(report.camera, coarse, self._coarse_model):
            return
        world.widen(coarse.values.shape[1], 0)
        new = (coarse.stamps_ns != tracks.described_ns[rows]) & (coarse.stamps_ns != NO_STAMP)
        kept = 1 - 1 / _REMEMBERED_CROPS
        tracks.look_sums[rows[new]] = kept * tracks.look_sums[rows[new]] + coarse.vectors(new)
        tracks.look_counts[rows[new]] = kept * tracks.look_counts[rows[new]] + 1
        tracks.described_ns[rows[new]] = coarse.stamps_ns[new]
        if self._fine and self._comparable(report.camera, fine, self._fine.hash):
            world.widen(0, fine.values.shape[1])
            facing = (report.viewpoints >= 0) & (report.viewpoints < WINDSHIELDS)
            shown = (fine.stamps_ns != NO_STAMP) & facing
            tracks.windshields[rows[shown]] = fine.vectors(shown)
            tracks.viewpoints[rows[shown]] = report.viewpoints[shown]

    def weigh(self, world: World, links: Links, wanted: Bools) -> tuple[Floats, Floats]:
        """Each link's evidence from the Siamese score, and from C2F. 0 where it isn't `wanted`."""
        tracks, vehicles = world.tracks, world.vehicles
        evidence, reranking = np.zeros((2, len(links)))
        own = tracks.owners[links.tracks] == links.vehicles
        counts = vehicles.look_counts + np.bincount(
            tracks.owners, tracks.look_counts, len(vehicles)
        )
        counts = counts[links.vehicles] - own * tracks.look_counts[links.tracks]
        scored = np.flatnonzero(wanted & (counts > 0.5) & (tracks.look_counts[links.tracks] > 0))
        if not len(scored):
            return evidence, reranking
        rows, columns = links.tracks[scored], links.vehicles[scored]
        sums = vehicles.look_sums + sums_by(tracks.owners, tracks.look_sums, len(vehicles))
        ours = tracks.look_sums[rows]
        theirs = (sums[columns] - own[scored, None] * ours) / counts[scored, None]
        ours /= tracks.look_counts[rows, None]
        ratios = self._matcher.logits(ours, theirs) - self._thresholds["prior_logit"]
        evidence[scored] = ratios.clip(_LEAST, _MOST)
        if self._fine and tracks.widths[1]:
            reranking[scored] = self._reranking(world, rows, columns, ours - theirs)
        return evidence, reranking

    def _reranking(self, world: World, rows: Ints, columns: Ints, differences: Floats) -> Floats:
        assert self._fine
        tracks = world.tracks
        # Each vehicle shows the windshield of its oldest track, which nothing is compared with.
        shown = np.flatnonzero(tracks.viewpoints != UNKNOWN_VIEWPOINT)[::-1]
        sources = np.full((len(world.vehicles), WINDSHIELDS), -1)
        sources[tracks.owners[shown], tracks.viewpoints[shown]] = shown
        viewpoints = tracks.viewpoints[rows]
        theirs, source = (
            world.vehicles.windshields[columns, viewpoints],
            sources[columns, viewpoints],
        )
        living = np.isnan(theirs[:, 0]) & (source >= 0) & (source != rows)
        theirs[living] = tracks.windshields[source[living]]
        fine = np.linalg.norm(tracks.windshields[rows] - theirs, axis=1)

        coarse = np.linalg.norm(differences, axis=1)
        order = np.lexsort((coarse, rows))
        ranks = np.empty(len(rows), np.int64)
        ranks[order] = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
        comparable = (viewpoints != UNKNOWN_VIEWPOINT) & ~np.isnan(fine) & (ranks < c2f.NEAREST)
        distances = c2f.reranked(
            coarse, fine, comparable, self._fine.card.thresholds["coarse_weight"]
        )
        shifts: Floats = self._thresholds["logit_per_distance"] * (coarse - distances) * comparable
        return shifts.clip(_LEAST, _MOST)

    def _comparable(self, camera: str, descriptors: Descriptors, model: str) -> bool:
        if descriptors.model not in (model, "") and camera not in self.strangers:
            self.strangers.add(camera)
            _log.info("%s uses other models than fusion, so its descriptors don't count.", camera)
        return descriptors.model == model and descriptors.values.shape[1] > 0
