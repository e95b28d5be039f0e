"""Reads a bag as a stream of frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.rosbag1 import ReaderError as Ros1ReaderError
from rosbags.rosbag2 import ReaderError as Ros2ReaderError
from rosbags.typesys import Stores, get_typestore

from reid_ros.cameras.frame import Frame, frame_of
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import image_topics
from reid_ros.errors import InputError


class Bag:
    """One bag, or several that were recorded at the same time."""

    def __init__(self, *paths: Path, topics: str = "*") -> None:
        self._paths = list(paths)
        self._name = ", ".join(map(str, paths))
        for path in paths:
            if not path.exists():
                raise InputError(f"{path}: no such bag.")
            if path.is_dir() and not (path / "metadata.yaml").exists():
                raise InputError(
                    f"{path} is not a bag: it has no metadata.yaml. "
                    "Name the bag's own folder, or its .mcap, .db3 or .bag file."
                )
        with self.open() as reader:
            counts = {name: topic.msgcount for name, topic in reader.topics.items()}
            self.types = {c.topic: c.msgtype for c in reader.connections if counts[c.topic]}
        self.cameras = image_topics(self.types, topics)
        """Each camera's image topic."""
        self.message_count = sum(counts.values())
        self.image_count = sum(counts[topic] for topic in self.cameras.values())

    def require_images(self) -> None:
        if not self.cameras:
            raise InputError(
                f"{self._name} has no camera images: no topic of sensor_msgs/Image or "
                f"CompressedImage to use. It holds: {', '.join(sorted(self.types)) or 'nothing'}."
            )

    @contextmanager
    def open(self) -> Iterator[AnyReader]:
        try:
            # Bags from before ROS 2 Iron carry no type definitions.
            with AnyReader(self._paths, default_typestore=get_typestore(Stores.ROS2_JAZZY)) as bag:
                yield bag
        except (AnyReaderError, Ros1ReaderError, Ros2ReaderError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{self._name} can't be read as a bag: {cause}") from None

    def serialized(self) -> Iterator[tuple[str, int, bytes]]:
        """Every message's topic, receive time and bytes, as ROS 2 sends them."""
        with self.open() as reader:
            for connection, arrival_ns, raw in reader.messages():
                data = raw if reader.is2 else reader.typestore.ros1_to_cdr(raw, connection.msgtype)
                yield connection.topic, arrival_ns, bytes(data)

    def frames(self, site: Site | None = None) -> Iterator[Frame]:
        """In the order received, each with the geometry that was known when it arrived."""
        self.require_images()
        site = site or Site()
        with self.open() as reader:
            wanted = [
                connection
                for connection in reader.connections
                if connection.topic in self.cameras.values() or connection.msgtype in site.readers
            ]
            for connection, arrival_ns, raw in reader.messages(wanted):
                message = reader.deserialize(raw, connection.msgtype)
                if connection.msgtype in site.readers:
                    site.readers[connection.msgtype](connection.topic, message)
                else:
                    yield frame_of(connection.topic, message, arrival_ns, site)
