"""An image that comes with boxes from the user's own detector, so that ours needn't run."""

from dataclasses import dataclass

from reid_ros.cameras.frame import Frame
from reid_ros.core.report import Detections


@dataclass(frozen=True, kw_only=True)
class BoxedFrame(Frame):
    boxes: Detections
    """In the picture's pixels."""
