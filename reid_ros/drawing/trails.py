"""Where each listed vehicle has just been."""

import math
from collections import deque

import numpy as np

from reid_ros.core.arrays import Floats
from reid_ros.fusion.moment import Moment

_KEPT_NS = 5_000_000_000
_EVERY_NS = 190_000_000


class Trails:
    def __init__(self) -> None:
        self._stamp_ns = 0
        self._paths: dict[int, deque[tuple[int, float, float]]] = {}

    def add(self, moment: Moment) -> None:
        now_ns, listed = moment.stamp_ns, moment.vehicles
        # Time runs back when a bag starts again.
        earlier = self._paths if now_ns >= self._stamp_ns else {}
        self._stamp_ns, self._paths = now_ns, {}
        for vehicle_id, (x, y) in zip(listed.ids, listed.states[:, :2].tolist(), strict=True):
            if math.isnan(x):
                continue
            path = self._paths[vehicle_id] = earlier.get(vehicle_id, deque())
            if not path or now_ns - path[-1][0] >= _EVERY_NS:
                path.append((now_ns, x, y))
            while now_ns - path[0][0] > _KEPT_NS:
                path.popleft()

    def of(self, vehicle_id: int) -> Floats:
        """(N, 2) in the map, the oldest first."""
        return np.array([(x, y) for _, x, y in self._paths.get(vehicle_id, ())]).reshape(-1, 2)
