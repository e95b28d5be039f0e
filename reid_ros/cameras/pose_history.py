"""The tf tree over time, without ROS, so that nodes and replay look poses up the same way."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from reid_ros.cameras.pose import IDENTITY, Pose

_KEPT_NS = 30_000_000_000
# An image often arrives before the pose that follows it, and waiting would delay the list.
_OLDEST_NS = 3_000_000_000
# A pole's pose may be sent again and again, and may pan, but it doesn't travel.
_TRAVELLED_M = 0.5
# After this many poses in a row from the past, time has gone back, as a looped bag's does.
_REWOUND_POSES, _REWOUND_NS = 3, 1_000_000_000
# Two senders of one frame make it jump to and fro, and start at about the same time.
_JUMP_M, _CONTEST_NS = 5.0, 5_000_000_000


@dataclass
class _Link:
    parent: str
    static: bool
    start: Pose
    heard_ns: int = 0
    travelled: bool = False
    stamps_ns: list[int] = field(default_factory=list)
    poses: list[Pose] = field(default_factory=list)
    from_the_past: int = 0

    def add(self, pose: Pose, stamp_ns: int) -> None:
        stamps = self.stamps_ns
        self.travelled |= _apart_m(pose, self.start) > _TRAVELLED_M
        late = bool(stamps) and stamp_ns < stamps[-1] - _REWOUND_NS
        self.from_the_past = self.from_the_past + 1 if late else 0
        place = bisect_left(stamps, stamp_ns)
        rest = len(stamps) if self.from_the_past >= _REWOUND_POSES else place
        rest += stamps[rest : rest + 1] == [stamp_ns]
        stamps[place:rest], self.poses[place:rest] = [stamp_ns], [pose]
        old = bisect_left(stamps, stamp_ns - _KEPT_NS)
        del stamps[:old], self.poses[:old]

    def jumps_back(self, pose: Pose) -> bool:
        if len(self.poses) < 2:
            return False
        jump_m = _apart_m(pose, self.poses[-1])
        return jump_m > _JUMP_M and any(_apart_m(pose, p) < jump_m / 2 for p in self.poses[-9:-1])

    def age_ns(self, stamp_ns: int) -> int:
        """From the nearest pose."""
        after = bisect_left(self.stamps_ns, stamp_ns)
        return min(abs(stamp_ns - near) for near in self.stamps_ns[max(after - 1, 0) : after + 1])

    def at(self, stamp_ns: int) -> Pose | None:
        if self.static:
            return self.start
        stamps, age_ns = self.stamps_ns, self.age_ns(stamp_ns)
        if age_ns > (_OLDEST_NS if self.travelled else _KEPT_NS):
            return None
        if len(stamps) == 1 or age_ns > _OLDEST_NS:
            return self.poses[min(bisect_left(stamps, stamp_ns), len(stamps) - 1)]
        after = min(max(bisect_left(stamps, stamp_ns), 1), len(stamps) - 1)
        before = after - 1
        if stamp_ns > stamps[-1]:  # Two close poses would magnify their noise.
            before = min(bisect_left(stamps, stamps[-1] - age_ns), before)
        fraction = (stamp_ns - stamps[before]) / (stamps[after] - stamps[before])
        return self.poses[before].towards(self.poses[after], fraction)


class PoseHistory:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self._clashes_ns: dict[str, tuple[float, float]] = {}
        """When each frame was last given a second pose, and the time before."""

    def add(self, parent: str, child: str, pose: Pose, stamp_ns: int) -> None:
        """Records the pose of `child` in `parent`."""
        link = self._links.get(child)
        if link and not link.static and (link.parent != parent or link.jumps_back(pose)):
            self._clashes_ns[child] = stamp_ns, self._clashes_ns.get(child, (-math.inf,))[0]
        if link is None or link.static or link.parent != parent:
            link = self._links[child] = _Link(parent, False, pose)
        link.add(pose, stamp_ns)

    def add_static(self, parent: str, child: str, pose: Pose, heard_ns: int = 0) -> None:
        """One that comes well after the last is a correction, and not a rival."""
        link = self._links.get(child)
        if link and link.static and (link.parent != parent or _apart_m(pose, link.start) > _JUMP_M):
            self._clashes_ns.pop(child, None)
            if abs(heard_ns - link.heard_ns) < _CONTEST_NS:
                self._clashes_ns[child] = math.inf, math.inf
        self._links[child] = _Link(parent, True, pose, heard_ns)

    def pose(self, frame: str, reference: str, stamp_ns: int) -> Pose | None:
        """The pose of `frame` in `reference`, if a chain of links joins them at that time."""
        above_reference = self._ancestors(reference, stamp_ns)
        for name, pose in self._ancestors(frame, stamp_ns).items():
            if name in above_reference:
                return above_reference[name].inverse() @ pose
        return None

    def age_s(self, frame: str, stamp_ns: int) -> float:
        """How far from that stamp the poses are known of whatever moves `frame`."""
        ages = (link.age_ns(stamp_ns) for _, link in self._chain(frame) if link.travelled)
        return max(ages, default=0) / 1e9

    def carrier(self, frame: str) -> str:
        """The nearest frame, from `frame` upwards, that has travelled. Empty if none has."""
        return next((name for name, link in self._chain(frame) if link.travelled), "")

    def contested(self, frame: str, stamp_ns: int) -> str:
        """The nearest frame, from `frame` upwards, that is given two poses. Empty if none is."""
        clashes = self._clashes_ns
        recent = (name for name, _ in self._chain(frame) if name in clashes)
        return next((name for name in recent if stamp_ns - clashes[name][1] < _CONTEST_NS), "")

    def frames(self) -> set[str]:
        return self._links.keys() | self.roots()

    def roots(self) -> set[str]:
        return {link.parent for link in self._links.values()} - self._links.keys()

    def _chain(self, frame: str) -> Iterator[tuple[str, _Link]]:
        """The links from `frame` upwards. A loop is gone round once at most."""
        for _ in self._links:
            if not (link := self._links.get(frame)):
                return
            yield frame, link
            frame = link.parent

    def _ancestors(self, frame: str, stamp_ns: int) -> dict[str, Pose]:
        """The pose of `frame` in itself and in each frame above it."""
        found = {frame: IDENTITY}
        for name, link in self._chain(frame):
            if link.parent in found or (pose := link.at(stamp_ns)) is None:
                break
            found[link.parent] = pose @ found[name]
        return found


def _apart_m(one: Pose, other: Pose) -> float:
    return math.dist(one.translation, other.translation)
