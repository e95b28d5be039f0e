"""The tf tree over time, without ROS, so that nodes and replay look poses up the same way."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field

from reid_ros.cameras.pose import IDENTITY, Pose

_KEPT_NS = 30_000_000_000
# An image often arrives before the pose that follows it, and waiting would delay the list.
_MAX_EXTRAPOLATION_NS = 500_000_000
# A pole's pose may be sent again and again, and may pan, but it doesn't travel.
_TRAVELLED_M = 0.5


@dataclass
class _Link:
    parent: str
    static: bool
    start: Pose
    travelled: bool = False
    stamps_ns: list[int] = field(default_factory=list)
    poses: list[Pose] = field(default_factory=list)

    def at(self, stamp_ns: int) -> Pose | None:
        if self.static:
            return self.start
        stamps = self.stamps_ns
        if not stamps[0] - _MAX_EXTRAPOLATION_NS <= stamp_ns <= stamps[-1] + _MAX_EXTRAPOLATION_NS:
            return None
        if len(stamps) == 1:
            return self.poses[0]
        after = min(max(bisect_left(stamps, stamp_ns), 1), len(stamps) - 1)
        fraction = (stamp_ns - stamps[after - 1]) / (stamps[after] - stamps[after - 1])
        return self.poses[after - 1].towards(self.poses[after], fraction)


class PoseHistory:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, parent: str, child: str, pose: Pose, stamp_ns: int | None = None) -> None:
        """Records the pose of `child` in `parent`. One without a stamp is static."""
        link = self._links.get(child)
        if stamp_ns is None:
            self._links[child] = _Link(parent, True, pose)
            return
        if link is None or link.static or link.parent != parent:
            link = self._links[child] = _Link(parent, False, pose)
        link.travelled |= math.dist(pose.translation, link.start.translation) > _TRAVELLED_M
        # Whatever is newer than this pose comes from before a jump back in time.
        kept = slice(
            bisect_left(link.stamps_ns, stamp_ns - _KEPT_NS), bisect_left(link.stamps_ns, stamp_ns)
        )
        link.stamps_ns = [*link.stamps_ns[kept], stamp_ns]
        link.poses = [*link.poses[kept], pose]

    def pose(self, frame: str, reference: str, stamp_ns: int) -> Pose | None:
        """The pose of `frame` in `reference`, if a chain of links joins them at that time."""
        above_reference = self._ancestors(reference, stamp_ns)
        for name, pose in self._ancestors(frame, stamp_ns).items():
            if name in above_reference:
                return above_reference[name].inverse() @ pose
        return None

    def carrier(self, frame: str) -> str:
        """The nearest frame, from `frame` upwards, that has travelled. Empty if none has."""
        for _ in self._links:
            if frame not in self._links:
                break
            if self._links[frame].travelled:
                return frame
            frame = self._links[frame].parent
        return ""

    def frames(self) -> set[str]:
        return {*self._links, *(link.parent for link in self._links.values())}

    def _ancestors(self, frame: str, stamp_ns: int) -> dict[str, Pose]:
        """The pose of `frame` in itself and in each frame above it."""
        found = {frame: IDENTITY}
        while (link := self._links.get(frame)) and link.parent not in found:
            if (pose := link.at(stamp_ns)) is None:
                break
            found[link.parent] = pose @ found[frame]
            frame = link.parent
        return found
