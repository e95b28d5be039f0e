"""The viewer node's markers."""

from contextlib import suppress

import numpy as np
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.message_fields import Message
from reid_ros.drawing.overview import Overview
from reid_ros.fusion.moment import Moment
from reid_ros.messages.report import BadReportError, report_from_message
from reid_ros.ros.graph import qos_of
from reid_ros.ros.marker_message import markers_message, view_frame_message


class MarkerView:
    """`known` are the cameras that show even before they report."""

    def __init__(self, node: Node, known: dict[str, CameraGeometry]) -> None:
        self._frames = node.create_publisher(TFMessage, "/tf_static", qos_of("/tf_static", 1))
        self._frame: Message = None
        self._overview = Overview()
        self._geometries = known
        self._unread: dict[str, Message] = {}

    def add_report(self, report: Message) -> None:
        self._unread[report.camera] = report

    def markers(self, moment: Moment, map_frame: str) -> Message:
        """Also publishes the frame that they are in."""
        for camera, report in self._unread.items():
            with suppress(BadReportError):  # Fusion warns of it.
                self._geometries[camera] = report_from_message(report).geometry
        self._unread = {}
        # Where a vehicle's camera was when it fell silent says nothing.
        self._geometries = {
            camera: geometry
            for camera, geometry in self._geometries.items()
            if camera in moment.cameras or (geometry.calibrated and not geometry.carrier)
        }
        shapes = self._overview.shapes(moment, self._geometries)
        centre = np.zeros(3) if self._overview.centre is None else self._overview.centre
        if (frame := view_frame_message(map_frame, centre)) != self._frame:
            self._frame = frame
            self._frames.publish(frame)
        return markers_message(shapes, centre, moment.stamp_ns)
