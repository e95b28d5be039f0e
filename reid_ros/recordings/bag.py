"""Reads a bag as a stream of frames, of boxes or of reports."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from rosbags.serde import SerdeError
from rosbags.typesys import TypesysError

from reid_ros.cameras.frame import Frame, frame_of
from reid_ros.cameras.message_fields import Message
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import (
    REPORTS,
    box_topics,
    image_topics,
    is_video_format,
    matches,
    unused_topics,
)
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.messages.report import BadReportError, report_from_message
from reid_ros.recordings.bag_files import BagFiles
from reid_ros.recordings.bag_types import Topic, known_types
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.recordings.vision_boxes import box_frame_of

_log = logging.getLogger(__name__)


class Bag:
    """One bag, or several that were recorded at the same time."""

    def __init__(self, *paths: Path, topics: str = "*") -> None:
        self.name = ", ".join(map(str, paths))
        self.warnings: list[str] = []
        """What was lost or left out. It grows while the bag is read."""
        self._files = BagFiles(paths, self._warn)
        self._unreadable: set[str] = set()
        self.counts: Counter[str] = Counter()
        self.types: dict[str, str] = {}
        samples: dict[str, Message] = {}
        for file in self._files.files:
            for topic, count in file.counts.items():
                self.counts[topic.name] += count
                self.types[topic.name] = topic.kind
            for topic, raw in file.samples.items():
                if topic.name not in samples and (message := self._decoded(topic, raw)):
                    samples[topic.name] = message
        self.message_count = self.counts.total()

        videos = [
            n for n, first in samples.items() if is_video_format(getattr(first, "format", ""))
        ]
        self.cameras = image_topics(self.types, topics, videos)
        """Each camera's image topic."""
        self.image_count = sum(self.counts[topic] for topic in self.cameras.values())
        self.report_topics = {
            sample.camera: name
            for name, sample in samples.items()
            if self.types[name] == REPORTS
            and matches(name, topics)
            and sample.camera not in self.cameras
        }
        """Of the cameras that have no images."""
        self.box_topics = {} if self.cameras else box_topics(self.types, topics)
        """Of the cameras that have no reports, if none has images."""
        for camera in self.report_topics:
            self.box_topics.pop(camera, None)
        self._unused = list(unused_topics(self.types, topics, videos).values())
        if self.cameras:
            for reason in self._unused:
                self._warn(reason)

    def require_images(self) -> None:
        if self._unused and not self.cameras:
            raise InputError(f"{self.name} has no camera images: {self._unused[0]}")
        if not self.cameras:
            raise InputError(
                f"{self.name} has no camera images: no topic of sensor_msgs/Image or "
                f"CompressedImage to use. It holds: {', '.join(sorted(self.types)) or 'nothing'}."
            )

    def span_ns(self, topic: str = "") -> tuple[int, int]:
        """From when to when it was recorded, or those of its files that have the topic."""
        files = [f for f in self._files.files if any(topic in ("", t.name) for t in f.counts)]
        return min(file.start_ns for file in files), max(file.end_ns for file in files)

    def serialized(self) -> Iterator[tuple[str, int, bytes]]:
        """Every message's topic, receive time and bytes, as ROS 2 sends them."""
        for topic, arrival_ns, raw in self._files.records(self.types):
            try:
                data = known_types().ros1_to_cdr(raw, topic.kind) if topic.ros1 else raw
            except (KeyError, SerdeError):
                self._skip(topic.name, f"ROS 1's {topic.kind} has no equal in ROS 2")
            else:
                yield topic.name, arrival_ns, bytes(data)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, Message]]:
        """The topic, the receive time and the fields of each message that can be read."""
        for topic, arrival_ns, raw in self._files.records(topics):
            if message := self._decoded(topic, raw):
                yield topic.name, arrival_ns, message

    def frames(self, site: Site | None = None) -> Iterator[Frame]:
        """In the order received, each with the geometry that was known when it arrived."""
        self.require_images()
        site = site or Site()
        for topic, arrival_ns, image in self._beside_geometry(self.cameras.values(), site):
            yield frame_of(topic, image, arrival_ns, site)

    def box_frames(self, site: Site) -> Iterator[BoxFrame]:
        cameras = {topic: camera for camera, topic in self.box_topics.items()}
        for topic, arrival_ns, boxes in self._beside_geometry(cameras, site):
            yield box_frame_of(cameras[topic], topic, boxes, arrival_ns, site)

    def reports(self) -> Iterator[tuple[int, CameraReport]]:
        """Each with the time of its arrival."""
        for topic, arrival_ns, message in self.messages(set(self.report_topics.values())):
            try:
                yield arrival_ns, report_from_message(message)
            except BadReportError as error:
                self._skip(topic, str(error))

    def _beside_geometry(
        self, topics: Collection[str], site: Site
    ) -> Iterator[tuple[str, int, Message]]:
        """Meanwhile the site is told what arrives of lenses and poses."""
        readers = {t: site.readers[kind] for t, kind in self.types.items() if kind in site.readers}
        for topic, arrival_ns, message in self.messages({*topics, *readers}):
            if topic in readers:
                readers[topic](topic, message)
            else:
                yield topic, arrival_ns, message

    def _decoded(self, topic: Topic, raw: bytes) -> Message | None:
        try:
            return topic.decoded(raw)
        except (SerdeError, TypesysError) as error:
            self._skip(topic.name, str(error).partition("\n")[0].rstrip("."))
            return None

    def _skip(self, topic: str, cause: str) -> None:
        if topic not in self._unreadable:
            self._unreadable.add(topic)
            self._warn(f"{topic}: skipping messages that can't be used: {cause}.")

    def _warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)
            _log.warning("%s", text)
