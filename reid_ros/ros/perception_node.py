"""The perception node: every camera on the graph, through one set of models."""

import secrets
import time
from functools import partial
from importlib.util import find_spec
from typing import Any

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.frame import frame_of
from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import (
    BOXES,
    CAMERA_INFO,
    box_topics,
    camera_name,
    image_topics,
    is_video_format,
    unused_topics,
)
from reid_ros.core.limits import MAX_CAMERAS
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.models.bundle import load_models
from reid_ros.models.runtime import choose_device
from reid_ros.perception.live_perception import LivePerception
from reid_ros.perception.reporter import Reporter
from reid_ros.ros.builder import report_to_message
from reid_ros.ros.graph import message_class, topic_types
from reid_ros.ros.interface import REPORT
from reid_ros.ros.managed_node import ManagedNode
from reid_ros.ros.perception_health import CameraWatch, summary
from reid_ros.ros.spin import spin
from reid_ros.ros.status import Status, stage_values
from reid_ros.ros.transport import receive_large_messages

# Long enough to find that there are only boxes, which need no networks.
_LOOK_AROUND_S = 1.0
_FORGET_S = 600.0
# The worker decides which frames to drop. This only bridges a stall of the executor.
_DEPTH = 5


class PerceptionNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("perception", on_loss=self._on_loss)
        self.autostart()

    def load(self) -> None:
        self._site = Site(read_cameras_file(self.path("cameras")))
        models, device = load_models(self.path("models")), choose_device(self.settings.device)
        self._images = LivePerception(self.settings, models, device, self._publish)
        self._boxes = Reporter(self.settings.perception, run_id=secrets.randbits(63))
        self._logs: dict[str, CameraWatch] = {}
        self._reports: dict[str, Any] = {}
        self._videos: set[str] = set()
        self._unused: list[str] = []
        self._loaded_s = time.monotonic()

    def unload(self) -> None:
        self._images.close()
        for publisher in self._reports.values():
            self.destroy_publisher(publisher)
        del self._images

    def retune(self) -> None:
        if self.loaded:
            self._images.retune(self.settings)
            self._boxes.retune(self.settings.perception)

    def discover(self) -> None:
        types = topic_types(self)
        cameras = self._cameras(types)
        # Calibration comes first, since the executor serves subscriptions in this order.
        readers = {
            topic: self._site.readers[kind]
            for topic, kind in types.items()
            if kind in self._site.readers and (kind != CAMERA_INFO or camera_name(topic) in cameras)
        }
        for topic, reader in readers.items():
            self.following.follow(topic, types[topic], reader, depth=100)
        self.following.keep([*readers, *cameras.values()])
        ready = self._images.ready()
        for camera, topic in cameras.items():
            if types[topic] == BOXES or ready:
                take = self._on_boxes if types[topic] == BOXES else self._on_image
                self._welcome(camera, topic)
                self.following.follow(topic, types[topic], partial(take, camera), _DEPTH)
        for camera, log in list(self._logs.items()):
            log.published = camera in cameras
            gone = not log.published and time.monotonic() - log.heard_s > _FORGET_S
            if gone or (not log.published and log.topic in self._videos):
                del self._logs[camera]
                self.destroy_publisher(self._reports.pop(camera))

    def statuses(self) -> list[Status]:
        cameras, advice = [], self._images.warnings()
        for camera, log in sorted(self._logs.items()):
            log.counts["dropped"] = self._images.dropped(camera)
            corrupt, cause = self._images.corrupt(camera)
            if corrupt:
                log.counts["corrupt"], log.corruption = corrupt, cause
            status = log.status(time.monotonic(), self.now_ns(), self._images.device)
            if lack := self._site.faults.get(camera):
                status.warnings.append(f"It counts as uncalibrated: {lack}")
            status.warnings += [advice[camera]] if camera in advice else []
            cameras.append(status)
        node = summary(cameras, self.options["topics"], self._images.loading, self._unused)
        try:
            self._site.require_known(list(self._logs))
        except InputError as error:
            node.warnings.append(f"Check {error}")
        node.values["device"] = self._images.device
        node.values |= stage_values(self._images.times, self._images.images)
        return [node, *cameras]

    def _cameras(self, types: dict[str, str]) -> dict[str, str]:
        """Each one's topic. One that has images and boxes is taken by its images."""
        pattern, detect = self.options["topics"], self.options["detect"]
        self._videos &= types.keys()
        images = image_topics(types, pattern, self._videos) if detect else {}
        self._unused = list(unused_topics(types, pattern, self._videos).values()) if detect else []
        boxes = {c: topic for c, topic in box_topics(types, pattern).items() if c not in images}
        if images or (detect and not boxes and time.monotonic() - self._loaded_s > _LOOK_AROUND_S):
            self._images.start()
        if boxes and not find_spec("vision_msgs"):
            self._unused.append(f"{min(boxes.values())} needs the ROS package vision_msgs.")
            boxes = {}
        cameras = sorted((boxes | images).items(), key=lambda pair: pair[0] not in self._logs)
        if len(cameras) > MAX_CAMERAS:
            self._unused.append(f"Only {MAX_CAMERAS} cameras are used. Choose them with topics.")
        return dict(cameras[:MAX_CAMERAS])

    def _welcome(self, camera: str, topic: str) -> None:
        if camera not in self._logs:
            self.get_logger().info(f"Camera {camera}: {topic}")
            kind = message_class(REPORT.kind)
            self._reports[camera] = self.create_publisher(kind, REPORT.of(camera), 10)
            self._logs[camera] = CameraWatch(camera, topic, time.monotonic(), self.now_ns())
        self._logs[camera].topic = topic

    def _on_image(self, camera: str, topic: str, image: Message) -> None:
        if is_video_format(getattr(image, "format", "")):
            self._videos.add(topic)
        else:
            self._images.offer(frame_of(topic, image, self._arrival_ns(camera, image), self._site))

    def _on_boxes(self, camera: str, topic: str, message: Message) -> None:
        # It brings the readers of files along, which a node without boxes can do without.
        from reid_ros.recordings.vision_boxes import box_frame_of

        try:
            seen = box_frame_of(
                camera, topic, message, self._arrival_ns(camera, message), self._site
            )
        except InputError as error:
            self._logs[camera].counts["corrupt"] += 1
            self._logs[camera].corruption = str(error)
        else:
            self._publish(self._boxes.report(camera, seen.stamp_ns, seen.geometry, seen.detections))

    def _arrival_ns(self, camera: str, message: Message) -> int:
        now_ns = self.now_ns()
        self._logs[camera].receive(stamp_ns(message.header.stamp), now_ns, time.monotonic())
        return now_ns

    def _on_loss(self, topic: str, count: int) -> None:
        for log in self._logs.values():
            log.counts["lost"] += count * (log.topic == topic)

    def _publish(self, report: CameraReport) -> None:
        if self.active and (log := self._logs.get(report.camera)):
            self._reports[report.camera].publish(report_to_message(report, self._site.file.frame))
            log.report(report, self.now_ns())


if __name__ == "__main__":
    receive_large_messages()
    spin(PerceptionNode)
