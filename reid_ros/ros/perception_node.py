"""The perception node: every camera on the graph, through one set of models."""

import secrets
from typing import Any

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.frame import Frame, frame_of
from reid_ros.cameras.message_fields import Message
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import CAMERA_INFO, camera_name, image_topics
from reid_ros.models.bundle import load_models
from reid_ros.models.runtime import choose_device
from reid_ros.perception.perception import Perception
from reid_ros.perception.worker import Worker
from reid_ros.ros.graph import REPORTS, Subscriptions, every, message_class, topic_types
from reid_ros.ros.parameters import ConfiguredNode
from reid_ros.ros.report_message import report_to_message
from reid_ros.ros.spin import spin


class PerceptionNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("perception", {"cameras": "", "models": "", "topics": "*"}, settings=True)
        self._site = Site(read_cameras_file(self.path("cameras")))
        models, device = load_models(self.path("models")), choose_device(self.settings.device)
        self._perception = Perception(self.settings, models, device, run_id=secrets.randbits(63))
        self._following = Subscriptions(self)
        self._topics: dict[str, str] = {}
        self._reports: dict[str, Any] = {}
        self._worker = Worker(self._process, self._perception.batch_size)
        every(self, 0.25, self._discover)
        every(self, 10.0, self._explain)
        self.get_logger().info(f"Running on {device}.")

    def destroy_node(self) -> None:
        self._worker.stop()
        super().destroy_node()

    def _discover(self) -> None:
        self._worker.check()
        types = {t: kind for t, kind in topic_types(self).items() if self.count_publishers(t)}
        cameras = image_topics(types, self.options["topics"])
        # Calibration comes first, since the executor serves subscriptions in this order.
        for topic, kind in types.items():
            if kind in self._site.readers and (
                kind != CAMERA_INFO or camera_name(topic) in cameras
            ):
                self._following.follow(topic, kind, self._site.readers[kind], depth=100)
        for camera, topic in cameras.items():
            if camera not in self._reports:
                self.get_logger().info(f"Camera {camera}: {topic}")
                name = f"{camera}/detections"
                self._reports[camera] = self.create_publisher(message_class(REPORTS), name, 10)
            if self._topics.setdefault(camera, topic) != topic:
                self._following.drop(self._topics[camera])
                self._topics[camera] = topic
            self._following.follow(topic, types[topic], self._on_image, depth=1)

    def _on_image(self, topic: str, image: Message) -> None:
        self._worker.offer(frame_of(topic, image, self.now_ns(), self._site))

    def _process(self, frames: list[Frame]) -> None:
        for report in self._perception.process(frames):
            self._reports[report.camera].publish(report_to_message(report, self._site.file.frame))

    def _explain(self) -> None:
        if not self._topics:
            self.get_logger().warning(
                f"No image topic matches '{self.options['topics']}'. Is a camera running, "
                "with the same ROS_DOMAIN_ID?"
            )
        if dropped := self._worker.take_dropped():
            self.get_logger().warning(
                f"Dropped {dropped} frames in 10 s: the {self._perception.device} can't keep up. "
                "Lower the cameras' rate, spread them over machines, or use a faster device."
            )


if __name__ == "__main__":
    spin(PerceptionNode)
