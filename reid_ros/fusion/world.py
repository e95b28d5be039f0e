"""All that fusion believes, and the changes that keep its tracks and vehicles consistent."""

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.ground import Ground
from reid_ros.fusion.tracks import Tracks
from reid_ros.fusion.vehicles import Vehicles
from reid_ros.labels import UNKNOWN_VIEWPOINT

_NONE = np.zeros(0, np.int64)
_MAX_ABSORBED = 16
_PATIENCE = 10.0
_ELDER_S = 1.0
_MAX_GALLERY = 500
# In a merge, these come from the vehicle whose motion is better known.
_MOTION = (
    "states",
    "covariances",
    "starts",
    "driven",
    "axis_costs",
    "headings",
    "heading_variances",
)


class World:
    def __init__(self, ground: Ground) -> None:
        self.tracks = Tracks.started(_NONE, _NONE, np.zeros(0), (0, 0))
        self.vehicles = Vehicles.started(_NONE, _NONE, 0.0, (0, 0))
        self.absorbed: dict[int, tuple[int, ...]] = {}
        self.ground = ground
        self.now_s = 0.0
        self.cameras: dict[str, int] = {}
        """The number of each camera that has reported."""
        self._serial = 0

    def serials(self, count: int) -> Ints:
        self._serial += count
        return np.arange(self._serial - count, self._serial)

    def start_tracks(self, serials: Ints, cameras: Ints, times_s: Floats, labels: Ints) -> None:
        """Each new track begins as a vehicle of its own."""
        self.tracks.extend(Tracks.started(serials, cameras, times_s, self.tracks.widths))
        self.separate(np.arange(len(self.tracks) - len(serials), len(self.tracks)), labels)

    def separate(self, track_rows: Ints, labels: Ints) -> None:
        count = len(track_rows)
        self.tracks.owners[track_rows] = len(self.vehicles) + np.arange(count)
        self.tracks.evidence[track_rows] = 0
        started = Vehicles.started(self.serials(count), labels, self.now_s, self.tracks.widths)
        self.vehicles.extend(started)

    def split(self, leaving: Ints, jumped: Bools) -> None:
        """Gives each of these tracks a vehicle of its own. The older track keeps the id."""
        tracks, vehicles = self.tracks, self.vehicles
        left = tracks.owners[leaving]
        self.separate(leaving, vehicles.labels[left])
        oldest = np.full(len(vehicles), np.inf)
        np.minimum.at(oldest, tracks.owners[tracks.current], tracks.first_s[tracks.current])
        elder = (
            ~jumped & (tracks.first_s[leaving] < oldest[left] - _ELDER_S) & (oldest[left] < np.inf)
        )
        for old, new in zip(left[elder], tracks.owners[leaving[elder]], strict=True):
            vehicles.ids[[old, new]] = vehicles.ids[[new, old]]

    def merge(self, pairs: list[tuple[int, int]]) -> Ints:
        """Joins each pair of vehicles. Returns the row that now holds each row's vehicle."""
        holders = np.arange(len(self.vehicles))
        for a, b in pairs:
            rows = int(holders[a]), int(holders[b])
            kept, gone = sorted(rows, key=lambda row: (self.vehicles.ids[row] or np.inf, row))
            self._absorb(kept, gone)
            holders[holders == gone] = kept
        self.tracks.owners = holders[self.tracks.owners]
        return holders

    def _absorb(self, kept: int, gone: int) -> None:
        vehicles = self.vehicles
        spreads = np.nan_to_num(vehicles.covariances[[kept, gone]].trace(0, 1, 2), nan=np.inf)
        if spreads[1] < spreads[0]:
            for name in _MOTION:
                getattr(vehicles, name)[kept] = getattr(vehicles, name)[gone]
        if vehicles.size_weights[gone] > vehicles.size_weights[kept]:
            vehicles.sizes[kept] = vehicles.sizes[gone]
        for column in (vehicles.votes, vehicles.look_sums, vehicles.look_counts):
            column[kept] += column[gone]
        for column in (vehicles.last_s, vehicles.size_weights, vehicles.existence):
            column[kept] = max(column[kept], column[gone])
        vehicles.moved[kept] |= vehicles.moved[gone]
        vehicles.first_s[kept] = min(vehicles.first_s[kept], vehicles.first_s[gone])
        windshields = vehicles.windshields
        np.copyto(windshields[kept], windshields[gone], where=np.isnan(windshields[kept]))
        if old_id := int(vehicles.ids[gone]):
            new_id = int(vehicles.ids[kept])
            ids = (*self.absorbed.get(new_id, ()), *self.absorbed.pop(old_id, ()), old_id)
            self.absorbed[new_id] = ids[-_MAX_ABSORBED:]
        vehicles.ids[gone], vehicles.last_s[gone] = 0, -np.inf

    def end_tracks(self, ended: Bools) -> None:
        """Their vehicles remember how they looked."""
        tracks, vehicles = self.tracks[ended], self.vehicles
        np.add.at(vehicles.look_sums, tracks.owners, tracks.look_sums)
        np.add.at(vehicles.look_counts, tracks.owners, tracks.look_counts)
        shown = tracks[tracks.viewpoints != UNKNOWN_VIEWPOINT]
        vehicles.windshields[shown.owners, shown.viewpoints] = shown.windshields
        self.tracks.keep(~ended)

    def forget_vehicles(self, gallery_s: float) -> None:
        """Drops those without tracks, but for the listed ones that the gallery has room for."""
        vehicles = self.vehicles
        kept = np.bincount(self.tracks.owners, minlength=len(vehicles)) > 0
        # One that was only glimpsed was probably no vehicle.
        watched_s = vehicles.last_s - vehicles.first_s
        patience_s = np.where(
            vehicles.moved, gallery_s, np.minimum(_PATIENCE * watched_s, gallery_s)
        )
        waiting = (vehicles.ids > 0) & (vehicles.last_s >= self.now_s - patience_s)
        gallery = np.flatnonzero(~kept & waiting)
        kept[gallery[np.argsort(-vehicles.last_s[gallery])[:_MAX_GALLERY]]] = True
        if not kept.all():
            for vehicle_id in vehicles.ids[~kept].tolist():
                self.absorbed.pop(vehicle_id, None)
            self.tracks.owners = (np.cumsum(kept) - 1)[self.tracks.owners]
            vehicles.keep(kept)

    def widen(self, coarse: int, fine: int) -> None:
        """Makes room for descriptors, whose widths the first ones to arrive tell."""
        tracks, vehicles = self.tracks, self.vehicles
        if coarse > tracks.widths[0]:
            tracks.look_sums = np.zeros((len(tracks), coarse))
            vehicles.look_sums = np.zeros((len(vehicles), coarse))
        if fine > tracks.widths[1]:
            tracks.windshields = np.zeros((len(tracks), fine))
            vehicles.windshields = np.full((*vehicles.windshields.shape[:2], fine), np.nan)

    def sees(self) -> Bools:
        """(vehicles, cameras) which sees which now."""
        tracks, sees = self.tracks, np.zeros((len(self.vehicles), len(self.cameras)), bool)
        sees[tracks.owners[tracks.current], tracks.cameras[tracks.current]] = True
        return sees

    def watchers(self) -> Ints:
        """(vehicles,) how many cameras see each one now."""
        return np.bincount(self.tracks.owners[self.tracks.current], minlength=len(self.vehicles))
