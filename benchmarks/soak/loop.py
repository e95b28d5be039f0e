"""A scene that repeats by the wall clock, so that cameras stay in step however they restart."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from reid_ros.fusion.moment import Moment
from reid_ros.recordings.bag import Bag


class Loop:
    """Its rounds count from 1970. The cameras must have one frame rate."""

    def __init__(self, bag: Path) -> None:
        stamps_ns = defaultdict[str, list[int]](list)
        for frame in Bag(bag).frames():
            stamps_ns[frame.camera].append(frame.stamp_ns)
        self.stamps_ns = {name: np.array(stamps_ns[name]) for name in sorted(stamps_ns)}
        """The scene's own, by camera."""
        self._start_ns = min(stamps[0] for stamps in stamps_ns.values())
        longest = max(stamps_ns.values(), key=len)
        self.rate_hz = round(1e9 / float(np.median(np.diff(longest))))
        self.length_ns = len(longest) * 10**9 // self.rate_hz

    def round_of(self, wall_ns: int) -> int:
        return wall_ns // self.length_ns

    def wall_ns(self, stamp_ns: int, number: int) -> int:
        """When the scene's stamp comes in that round."""
        return number * self.length_ns + stamp_ns - self._start_ns

    def in_scene_time(self, moment: Moment) -> Moment:
        """Each box gets the stamp of its camera's nearest image, since a stream's are a bit off."""
        shift_ns = self.wall_ns(0, self.round_of(moment.stamp_ns))
        seen = moment.observations
        seen = seen[seen.stamps_ns - shift_ns >= self._start_ns]
        nearest = []
        for camera, stamp_ns in zip(seen.cameras, seen.stamps_ns - shift_ns, strict=True):
            own = self.stamps_ns[moment.cameras[camera]]
            nearest.append(own[np.abs(own - stamp_ns).argmin()])
        seen = replace(seen, stamps_ns=np.array(nearest, np.int64))
        return replace(moment, stamp_ns=moment.stamp_ns - shift_ns, observations=seen)
