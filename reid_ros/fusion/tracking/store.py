"""The tracker's state: one row for each track, and one view of it for each camera."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reid_ros.core.arrays import Ints, Records
from reid_ros.fusion.localization import SHAPE
from reid_ros.labels import LABELS

AXES = 8
"""How many headings, over half a circle, are tried for a road user that has never moved."""
TRAIL, TRAIL_STEP_S = 8, 0.5
UNSEEN, SEEN, CURRENT = range(3)
"""A camera has never had a box of the track, has had one, or has one in its newest image."""

TRACK = np.dtype(
    [
        ("serial", "i8"),  # Never reused. 0 in a free row.
        ("id", "i8"),  # 0 until it is first listed.
        ("carrier", "i8"),  # The number of the cameras' vehicle that it is, or 0.
        ("label", "i8"),
        ("votes", "f8", len(LABELS)),
        ("first_s", "f8"),
        ("last_s", "f8"),
        ("placed_s", "f8"),  # When a calibrated camera last saw it.
        ("hits", "i8"),  # The moments in which it got a box.
        ("watchers", "i8"),  # The cameras whose view of it is CURRENT.
        ("existence", "f8"),  # Log-odds.
        ("duplicate", "f8"),  # The log-odds that it is the likeliest other track.
        ("state", "f8", 4),  # x, y, vx and vy, at the latest moment.
        ("covariance", "f8", (4, 4)),
        ("still_s", "f8"),
        ("past_velocity", "f8", 2),  # A running mean, which lags behind.
        ("gap_s", "f8"),  # Its longest time out of sight, which fades.
        ("start", "f8", 2),
        ("last_place", "f8", 2),
        ("trail", "f8", (TRAIL, 2)),
        ("trail_steps", "i8", TRAIL),
        ("size_precision", "f8", (3, 3)),  # Of its boxes, without its class's prior.
        ("size_pull", "f8", 3),
        ("axis_costs", "f8", AXES),
        ("axis_due_s", "f8"),
        ("located", "?"),  # Whether a calibrated camera has seen it.
        ("driven", "?"),  # Whether its velocity has told its heading.
        ("moved", "?"),
        ("listed", "?"),
    ],
    align=True,
)
VIEW = np.dtype(
    [
        ("first_s", "f8"),
        ("last_s", "f8"),
        ("tracklet_s", "f8"),  # When its tracklet came to this track.
        ("position", "f8", 2),
        ("covariance", "f4", 3),
        ("box", "f4", 4),  # Its middle and its sides.
        ("rate", "f4", 2),  # Of the middle, in pixels a second.
        ("boxes", "i4"),  # How many it has had.
        ("log_odds", "f4"),  # The running mean of its boxes' being real.
        ("bias", "f4", 2),  # The running mean from the track to its boxes.
        ("offset", "f4", 2),  # The running mean from the other cameras' boxes to its own.
        ("discord", "f4"),  # The running mean of that distance, in sigmas.
        ("shared_s", "f4"),  # For how long those two have been measured.
    ],
    align=True,
)
CAMERA = np.dtype(
    [
        ("origin", "f8", 3),
        ("time_s", "f8"),
        ("period_s", "f8"),
        ("clock_variance", "f8"),
        ("agreement", "f8"),
        ("boxes", "f8"),  # How many it has had lately. The next three are sums over those.
        ("shared", "f8"),  # Those whose track another camera saw too.
        ("discord", "f8"),  # Their distances from the other cameras', in sigmas.
        ("misfit", "f8"),
        ("report", "i8"),  # Its index in this moment, or -1.
        ("live", "?"),
        ("moving", "?"),
        ("barred", "?"),
    ],
    align=True,
)


class Store(NamedTuple):
    """A free row is all zeros."""

    tracks: Records
    shapes: Records
    views: Records
    """(tracks, cameras)"""
    sight: NDArray[np.int8]
    """(tracks, cameras) UNSEEN, SEEN or CURRENT."""
    tracklets: Ints
    """(cameras, tracks) of each view's latest box."""
    cameras: Records

    @staticmethod
    def empty(tracks: int, cameras: int) -> "Store":
        return Store(
            np.zeros(tracks, TRACK),
            np.zeros(tracks, SHAPE),
            np.zeros((tracks, cameras), VIEW),
            np.zeros((tracks, cameras), np.int8),
            np.zeros((cameras, tracks), np.int64),
            np.zeros(cameras, CAMERA),
        )

    def grown(self, tracks: int, cameras: int) -> "Store":
        larger = Store.empty(max(tracks, len(self.tracks)), max(cameras, len(self.cameras)))
        for old, new in zip(map(np.asarray, self), map(np.asarray, larger), strict=True):
            new[tuple(map(slice, old.shape))] = old
        return larger

    def in_use(self, spare: int) -> "Store":
        """The same arrays up to the last track, with `spare` free rows among them."""
        used = np.flatnonzero(self.tracks["serial"])
        rows = slice(max(used[-1] + 1 if len(used) else 0, len(used) + spare))
        parts = self.tracks[rows], self.shapes[rows], self.views[rows], self.sight[rows]
        return Store(*parts, self.tracklets, self.cameras)

    def free(self, rows: Ints) -> None:
        self.tracks[rows] = self.shapes[rows] = self.views[rows] = 0
        self.sight[rows] = self.tracklets[:, rows] = 0

    def forget_camera(self, camera: int) -> None:
        self.views[:, camera] = self.sight[:, camera] = self.tracklets[camera] = 0
        self.cameras[camera] = 0
