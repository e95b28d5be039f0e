"""Reads a bag as a stream of frames, of boxes or of reports."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from rosbags.serde import SerdeError
from rosbags.typesys import TypesysError

from reid_ros.cameras.decoding import CorruptImageError
from reid_ros.cameras.frame import Frame, frame_of
from reid_ros.cameras.message_fields import Message
from reid_ros.cameras.routing import route
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import REPORTS
from reid_ros.cameras.video_topic import ImageReader
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.messages.report import BadReportError, report_from_message
from reid_ros.recordings.bag_files import BagFiles
from reid_ros.recordings.bag_types import Topic, known_types
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.recordings.vision_boxes import box_frame_of
from reid_ros.troubles import Level, Troubles


class Bag:
    """One bag, or several that were recorded at the same time."""

    def __init__(self, *paths: Path, topics: str = "*") -> None:
        self.name = ", ".join(map(str, paths))
        self.troubles = Troubles()
        """What was lost or left out. It grows while the bag is read."""
        self._files = BagFiles(paths, self.troubles.warn)
        self._unreadable: set[str] = set()
        self.counts: Counter[str] = Counter()
        self.types: dict[str, str] = {}
        self.report_topics: dict[str, str] = {}
        """By camera, whether or not they are used."""
        for file in self._files.files:
            for topic, count in file.counts.items():
                self.counts[topic.name] += count
                self.types[topic.name] = topic.kind
            for topic, raw in file.samples.items():
                if topic.kind == REPORTS and (message := self._decoded(topic, raw)):
                    self.report_topics[message.camera] = topic.name
        self.message_count = self.counts.total()
        self.routes = route(self.types, topics, reports=self.report_topics)
        self.cameras = self.routes.cameras
        """Each one's topic."""
        self.image_count = sum(self.counts[topic] for topic in self.routes.pictures.values())

    def require_cameras(self) -> None:
        for trouble in self.routes.skipped:
            if trouble.level == Level.ERROR:
                raise InputError(trouble.text)
            if not self.cameras:
                raise InputError(f"{self.name} has no camera images: {trouble}")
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
        """Of the cameras that have pictures."""
        self.require_cameras()
        return (frame for frame in self.inputs(site or Site()) if isinstance(frame, Frame))

    def inputs(self, site: Site) -> Iterator[Frame | BoxFrame]:
        """In the order received, each with the geometry that was known when it arrived."""
        readers = site.readers(self.routes, self.types)
        pictures = {topic: ImageReader() for topic in self.routes.pictures.values()}
        boxes = {topic: camera for camera, topic in self.routes.boxes.items()}
        arrival_ns = 0
        for topic, arrival_ns, message in self.messages({*readers, *pictures, *boxes}):
            if topic in readers:
                readers[topic](message)
            elif topic in boxes:
                yield box_frame_of(
                    boxes[topic], topic, message, arrival_ns, site, self.troubles.note
                )
            else:
                try:
                    images = pictures[topic].images(message)
                except CorruptImageError as error:
                    self._skip(topic, str(error))
                else:
                    yield from (frame_of(topic, image, arrival_ns, site) for image in images)
        for topic, reader in pictures.items():
            yield from (frame_of(topic, image, arrival_ns, site) for image in reader.flush())

    def reports(self) -> Iterator[tuple[int, CameraReport]]:
        """Each with the time of its arrival."""
        for topic, arrival_ns, message in self.messages(set(self.routes.reports.values())):
            try:
                yield arrival_ns, report_from_message(message)
            except BadReportError as error:
                self._skip(topic, str(error))

    def _decoded(self, topic: Topic, raw: bytes) -> Message | None:
        try:
            return topic.decoded(raw)
        except (SerdeError, TypesysError) as error:
            self._skip(topic.name, str(error).partition("\n")[0].rstrip("."))
            return None

    def _skip(self, topic: str, cause: str) -> None:
        if topic not in self._unreadable:
            self._unreadable.add(topic)
            self.troubles.warn(f"{topic}: skipping messages that can't be used: {cause}.")
