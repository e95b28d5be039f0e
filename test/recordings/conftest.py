import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from reid_ros.recordings.bag_types import ROSBAGS, known_types

START_NS = 1_700_000_000 * 10**9


@pytest.fixture(scope="session")
def record():
    """Writes a camera's images at 10 Hz as rosbags does. Each one's grey level is its number."""

    def write(path, numbers, camera="north", storage="mcap", compression="none", form="jpeg"):
        topic, kind = f"/{camera}/image_raw/compressed", "sensor_msgs/msg/CompressedImage"
        if storage == "ros1":
            store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)
            writer.chunk_threshold = 4000
            if compression != "none":
                writer.set_compression(writer.CompressionFormat[compression.upper()])
        else:
            plugin, store = rosbag2.StoragePlugin[storage.upper()], known_types()
            writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
            mode = rosbag2.CompressionMode[compression.upper()]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        with writer:
            connection = writer.add_connection(topic, kind, typestore=store)
            for number in numbers:
                stamp_ns = START_NS + number * 10**8
                _, jpeg = cv2.imencode(".jpg", np.full((16, 16, 3), number % 256, np.uint8))
                # Noise after the picture's end keeps a compressed bag from shrinking to nothing.
                noise = np.random.default_rng(number).integers(0, 256, 3000, np.uint8)
                fields = [0] * (storage == "ros1") + [ROSBAGS.time(stamp_ns), camera]
                header = store.types["std_msgs/msg/Header"](*fields)
                image = store.types[kind](header, form, np.concatenate([jpeg, noise]))
                pack = store.serialize_ros1 if storage == "ros1" else store.serialize_cdr
                writer.write(connection, stamp_ns + 10**6, pack(image, kind))
        return path

    return write
