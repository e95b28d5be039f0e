"""The viewer node: markers, annotated pictures and vision_msgs, each only while someone listens."""

from contextlib import suppress

from rclpy.clock import Clock, ClockType

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.decoding import CorruptImageError
from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.cameras.routing import route
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import BOXES, COMPRESSED_IMAGE, REPORTS, camera_name
from reid_ros.cameras.video_topic import ImageReader
from reid_ros.drawing.image_boxes import BoxSorter
from reid_ros.fusion.moment import Moment
from reid_ros.messages.moment import moment_from_message
from reid_ros.ros import vision_message as vision
from reid_ros.ros.graph import Subscriptions, every, is_installed, report_cameras, topic_types
from reid_ros.ros.marker_view import MarkerView
from reid_ros.ros.outlets import Outlets
from reid_ros.ros.parameters import ConfiguredNode
from reid_ros.ros.picture_view import MOSAIC, PictureView
from reid_ros.ros.spin import spin

_MARKERS, _VISION_3D, _VISION_2D = "markers", "detections_3d", "detections_2d"
_STALE_NS = 2_000_000_000


class ViewerNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("viewer", {"cameras": "", "topics": "*"})
        site = Site(read_cameras_file(self.path("cameras")))
        known = {camera: site.geometry(camera, 0) for camera in site.file.cameras}
        self._outlets, self._following = Outlets(self), Subscriptions(self, self._on_loss)
        self._readers: dict[str, ImageReader] = {}
        self._markers, self._pictures = MarkerView(self, known), PictureView(self._outlets, known)
        self._sorter = BoxSorter()
        self._moment: Moment | None = None
        self._map_frame, self._listed_ns = "", 0
        self._sent_markers: Message = None
        # Drawing by timer skips lists when it is slower than they are, and so never lags.
        self._drawing = self.create_timer(
            0.05, self._draw, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        every(self, 0.5, self._discover)
        every(self, 1.0, self._refresh)

    def _discover(self) -> None:
        prefix = self.get_namespace().rstrip("/") + "/"
        types = topic_types(self)
        images = route(types, self.options["topics"], installed=is_installed).pictures
        reports = {camera: topic for topic, camera in report_cameras(self, types).items()}
        offered = {_MARKERS: "visualization_msgs/msg/MarkerArray", MOSAIC: COMPRESSED_IMAGE}
        offered |= {f"{camera}/{MOSAIC}": COMPRESSED_IMAGE for camera in images}
        if vision.INSTALLED:
            offered[_VISION_3D] = vision.DETECTIONS_3D
            offered |= {f"{camera}/{_VISION_2D}": BOXES for camera in reports}
        self._outlets.offer(offered)

        wanted = self._outlets.wanted
        watched = [camera for camera in images if wanted(MOSAIC) or wanted(f"{camera}/{MOSAIC}")]
        self._pictures.watch(watched)
        inputs = {images[camera]: self._on_image for camera in watched}
        self._readers = {topic: self._readers.get(topic) or ImageReader() for topic in inputs}
        for camera, topic in reports.items():
            if wanted(_MARKERS) or camera in watched or wanted(f"{camera}/{_VISION_2D}"):
                inputs[topic] = self._on_report
        if any(map(wanted, offered)) and f"{prefix}vehicles" in types:
            inputs[f"{prefix}vehicles"] = self._on_list
        self._following.keep(inputs)
        for topic, callback in inputs.items():
            self._following.follow(topic, types[topic], callback, 5, lossy=types[topic] == REPORTS)
        if not inputs:
            self._drawing.cancel()
        elif self._drawing.is_canceled():
            self._drawing.reset()

    def _on_image(self, topic: str, message: Message, /) -> None:
        with suppress(CorruptImageError):  # Perception warns of it.
            for image in self._readers[topic].images(message):
                stamp = stamp_ns(image.header.stamp) or self.now_ns()
                self._pictures.add_image(camera_name(topic), stamp, image)

    def _on_loss(self, topic: str, count: int) -> None:
        if topic in self._readers:
            self._readers[topic].lost()

    def _on_report(self, topic: str, report: Message, /) -> None:
        self._sorter.note_report(report.camera, stamp_ns(report.header.stamp))
        if self._outlets.wanted(_MARKERS):
            self._markers.add_report(report)

    def _on_list(self, topic: str, listed: Message, /) -> None:
        self._moment, self._sent_markers = moment_from_message(listed), None
        self._map_frame, self._listed_ns = listed.header.frame_id, self.now_ns()
        if self._outlets.wanted(_VISION_3D):
            self._outlets.publish(_VISION_3D, vision.detections_3d_message(listed))
        for camera, boxes in self._sorter.sort(self._moment).items():
            self._pictures.add_boxes(camera, boxes)
            if self._outlets.wanted(topic := f"{camera}/{_VISION_2D}"):
                self._outlets.publish(topic, vision.detections_2d_message(camera, boxes))

    def _draw(self) -> None:
        if self._moment is None:
            self._pictures.publish((), self.now_ns())
            return
        self._pictures.publish(self._moment.cameras, self._moment.stamp_ns)
        if self._sent_markers is None and self._outlets.wanted(_MARKERS):
            self._sent_markers = self._markers.markers(self._moment, self._map_frame)
            self._outlets.publish(_MARKERS, self._sent_markers)

    def _refresh(self) -> None:
        """Markers expire by the viewer's clock, which runs on while a bag is slow or paused."""
        if abs(self.now_ns() - self._listed_ns) > _STALE_NS:
            self._moment = self._sent_markers = None
        elif self._sent_markers is not None and self._outlets.wanted(_MARKERS):
            self._outlets.publish(_MARKERS, self._sent_markers)


if __name__ == "__main__":
    spin(ViewerNode)
