"""Which frame is the map, for perception's tf and for fusion's reports alike."""

import re
from collections.abc import Collection, Sequence

from reid_ros.cameras.pose_history import PoseHistory

MAP = "map"
# A root of such a name moves with its vehicle, so it is no map.
_BODY = re.compile(r"base|_link$|body|ego|vehicle|imu|lidar|velodyne|camera|sensor", re.IGNORECASE)
# The link from the map to these is often the last to come.
_ODOMETRY = re.compile("odom", re.IGNORECASE)


def map_frame(stated: str, offered: Sequence[str]) -> str:
    """The one that the user stated. Else `map`, unless only others are offered: then the first."""
    return stated or (offered[0] if offered and MAP not in offered else MAP)


def offered_by(trees: Collection[PoseHistory], early: bool) -> list[str]:
    """tf's only root, if that can be the map. While it is `early`, links may be yet to come."""
    roots = {root for tree in trees for root in tree.roots()}
    if len(roots) != 1 or any(MAP in tree.frames() for tree in trees):
        return []
    [root] = roots
    # Each vehicle's odometry starts somewhere else, whatever they call it.
    local = sum(bool(tree.roots()) for tree in trees) > 1
    return [] if _BODY.search(root) or (_ODOMETRY.search(root) and (local or early)) else [root]
