"""The perception node: every camera on the graph, through one set of models."""

import secrets
import time
from functools import partial
from typing import Any

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.decoding import CorruptImageError
from reid_ros.cameras.frame import frame_of
from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.cameras.routing import Routes, route
from reid_ros.cameras.site import Site
from reid_ros.cameras.video_topic import ImageReader
from reid_ros.core.limits import MAX_CAMERAS
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.models.bundle import load_models
from reid_ros.models.runtime import choose_device
from reid_ros.perception.live_perception import LivePerception
from reid_ros.perception.reporter import Reporter
from reid_ros.ros.builder import report_to_message
from reid_ros.ros.graph import is_installed, message_class, topic_types
from reid_ros.ros.interface import NO_IMAGE, REPORT
from reid_ros.ros.managed_node import ManagedNode
from reid_ros.ros.perception_health import CameraWatch, summary
from reid_ros.ros.spin import spin
from reid_ros.ros.status import Status, stage_values
from reid_ros.ros.stream_cameras import StreamCameras, stream_urls
from reid_ros.ros.transport import receive_large_messages
from reid_ros.troubles import Trouble

# Long enough to find that there are only boxes, which need no networks.
_LOOK_AROUND_S = 1.0
_FORGET_S = 600.0
# The worker decides which frames to drop. This only bridges a stall of the executor.
_DEPTH = 5


class PerceptionNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("perception", on_loss=self._on_loss)
        self._no_image = None
        if self.get_parameter("use_sim_time").value:
            self._no_image = self.create_publisher(message_class(NO_IMAGE.kind), NO_IMAGE.name, 10)
        self.autostart()

    def load(self) -> None:
        self._site = Site(read_cameras_file(self.path("cameras")))
        models, device = load_models(self.path("models")), choose_device(self.settings.device)
        self._images = LivePerception(self.settings, models, device, self._publish)
        self._boxes = Reporter(self.settings.perception, run_id=secrets.randbits(63))
        self._logs: dict[str, CameraWatch] = {}
        self._reports: dict[str, Any] = {}
        self._readers: dict[str, ImageReader] = {}
        self._routes = Routes()
        # A bag that is played stands in for its site's streams.
        live = self.options["detect"] and not self.get_parameter("use_sim_time").value
        self._urls = stream_urls(self._site.file, self.options["topics"]) if live else {}
        shared = self.options["share_streams"]
        self._streams = StreamCameras(self, self._urls, self._on_image, shared)
        self._loaded_s = time.monotonic()

    def pause(self) -> None:
        self._streams.stop()

    def unload(self) -> None:
        self._streams.close()
        self._images.close()
        for publisher in self._reports.values():
            self.destroy_publisher(publisher)
        del self._images

    def retune(self) -> None:
        if self.loaded:
            self._images.retune(self.settings)
            self._boxes.retune(self.settings.perception)

    def discover(self) -> None:
        types, detect = topic_types(self), self.options["detect"]
        routes = self._routes = route(
            types, self.options["topics"], detect, streams=self._urls, installed=is_installed
        )
        known_first = sorted(routes.perceived.items(), key=lambda pair: pair[0] not in self._logs)
        cameras = dict(known_first[:MAX_CAMERAS])
        waited = detect and time.monotonic() - self._loaded_s > _LOOK_AROUND_S
        if routes.pictures or self._urls or (waited and not routes.boxes):
            self._images.start()
        # Calibration comes first, since the executor serves subscriptions in this order.
        readers = self._geometry_readers = self._site.readers(routes, types)
        for topic in readers:
            self.following.follow(topic, types[topic], self._on_geometry, depth=100)
        self.following.keep([*readers, *cameras.values()])
        self._readers = {t: self._readers.get(t) or ImageReader() for t in routes.pictures.values()}
        ready = self._images.ready()
        for camera, topic in cameras.items():
            if camera in routes.boxes or ready:
                take = self._on_boxes if camera in routes.boxes else self._on_message
                self._welcome(camera, topic)
                self.following.follow(topic, types[topic], partial(take, camera), _DEPTH)
        if ready:
            self._streams.start()
            for camera, stream in self._streams.streams.items():
                self._welcome(camera, stream.address).fault = stream.fault
        for camera, log in list(self._logs.items()):
            log.published = camera in cameras or camera in self._urls
            if not log.published and time.monotonic() - log.heard_s > _FORGET_S:
                del self._logs[camera]
                self.destroy_publisher(self._reports.pop(camera))

    def statuses(self) -> list[Status]:
        cameras = {}
        for camera, log in sorted(self._logs.items()):
            log.counts["dropped"] = self._images.dropped(camera)
            undecoded, cause = self._images.corrupt(camera)
            if undecoded > log.counts["undecoded"]:
                log.note_corrupt(cause, undecoded - log.counts["undecoded"])
                log.counts["undecoded"] = undecoded
            cameras[camera] = log.status(time.monotonic(), self.now_ns(), self._images.device)
        advice = [Trouble(text, camera) for camera, text in self._images.warnings().items()]
        for trouble in (*self._site.troubles(), *advice):
            if trouble.camera in cameras:
                cameras[trouble.camera].add(trouble)
        pattern, loading = self.options["topics"], self._images.loading
        node = summary(list(cameras.values()), pattern, loading, self._routes.skipped)
        try:
            self._site.require_known(list(self._logs))
        except InputError as error:
            node.warnings.append(f"Check {error}")
        node.values["device"] = self._images.device
        node.values |= stage_values(self._images.times, self._images.images)
        return [node, *cameras.values()]

    def _welcome(self, camera: str, topic: str) -> CameraWatch:
        if camera not in self._logs:
            self.get_logger().info(f"Camera {camera}: {topic}")
            kind = message_class(REPORT.kind)
            self._reports[camera] = self.create_publisher(kind, REPORT.of(camera), 10)
            self._logs[camera] = CameraWatch(camera, topic, time.monotonic(), self.now_ns())
        self._logs[camera].topic = topic
        return self._logs[camera]

    def _on_geometry(self, topic: str, message: Message) -> None:
        # A fix's vehicle may become known only after the subscription was made.
        self._geometry_readers[topic](message)

    def _on_message(self, camera: str, topic: str, message: Message) -> None:
        try:
            images = self._readers[topic].images(message)
        except CorruptImageError as error:
            self._logs[camera].receive(self.now_ns(), self.now_ns(), time.monotonic())
            self._logs[camera].note_corrupt(str(error))
            images = []
        for image in images:
            self._on_image(camera, topic, image)
        # Video gives no image before its first keyframe, or while it reorders its frames.
        if self._no_image and not images:
            self._no_image.publish(self._no_image.msg_type())

    def _on_image(self, camera: str, topic: str, image: Message) -> None:
        self._images.offer(frame_of(topic, image, self._arrival_ns(camera, image), self._site))

    def _on_boxes(self, camera: str, topic: str, message: Message) -> None:
        # It brings the readers of files along, which a node without boxes can do without.
        from reid_ros.recordings.vision_boxes import box_frame_of

        log, arrival_ns = self._logs[camera], self._arrival_ns(camera, message)
        try:
            seen = box_frame_of(camera, topic, message, arrival_ns, self._site, log.note)
        except InputError as error:
            log.note_corrupt(str(error))
        else:
            self._publish(self._boxes.report(camera, seen.stamp_ns, seen.geometry, seen.detections))

    def _arrival_ns(self, camera: str, message: Message) -> int:
        now_ns = self.now_ns()
        self._logs[camera].receive(stamp_ns(message.header.stamp), now_ns, time.monotonic())
        return now_ns

    def _on_loss(self, topic: str, count: int) -> None:
        if topic in self._readers:
            self._readers[topic].lost()
        for log in self._logs.values():
            log.counts["lost"] += count * (log.topic == topic)

    def _publish(self, report: CameraReport) -> None:
        if self.active and (log := self._logs.get(report.camera)):
            message = report_to_message(report, self._site.extrinsics.frame)
            self._reports[report.camera].publish(message)
            log.report(report, self.now_ns())


if __name__ == "__main__":
    receive_large_messages()
    spin(PerceptionNode)
