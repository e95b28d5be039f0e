"""Shapes to a MarkerArray, in a frame that lies in the middle of the site.

Viewers draw in float32, which is half a metre coarse at UTM coordinates, and they look at their
fixed frame's origin. That frame must also be on tf, where a site with a cameras file has nothing.
"""

import math

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Transform, TransformStamped
from std_msgs.msg import ColorRGBA
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from reid_ros.cameras.message_fields import Message
from reid_ros.core.arrays import Floats
from reid_ros.drawing.overview import Shape
from reid_ros.ros.builder import RCLPY

VIEW_FRAME = "reid_view"
_LIFETIME = Duration(sec=3)
_TYPES = {
    "box": Marker.CUBE,
    "text": Marker.TEXT_VIEW_FACING,
    "path": Marker.LINE_STRIP,
    "segments": Marker.LINE_LIST,
}


def view_frame_message(map_frame: str, centre: Floats) -> Message:
    link = TransformStamped(
        header=RCLPY.header(0, map_frame),
        child_frame_id=VIEW_FRAME,
        transform=Transform(translation=RCLPY.vector(centre)),
    )
    return TFMessage(transforms=[link])


def markers_message(shapes: list[Shape], centre: Floats, stamp_ns: int) -> Message:
    """It replaces all earlier markers."""
    header = RCLPY.header(stamp_ns, VIEW_FRAME)
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for shape in shapes:
        points, (red, green, blue) = (shape.points - centre).tolist(), shape.rgb
        line, half_turn = shape.kind in ("path", "segments"), shape.heading / 2
        turn = [0, 0, math.sin(half_turn), math.cos(half_turn)]
        marker = Marker(
            header=header,
            ns=shape.layer,
            id=shape.key % 2**31,
            type=_TYPES[shape.kind],
            pose=RCLPY.pose([0, 0, 0] if line else points[0], turn),
            points=[Point(x=x, y=y, z=z) for x, y, z in points] if line else [],
            scale=RCLPY.vector(shape.size),
            color=ColorRGBA(r=red / 255, g=green / 255, b=blue / 255, a=shape.opacity),
            text=shape.text,
            lifetime=_LIFETIME,
        )
        markers.append(marker)
    return MarkerArray(markers=markers)
