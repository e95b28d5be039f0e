import shutil
import sqlite3
import tracemalloc

import cv2
import numpy as np
import pytest
from mcap.writer import CompressionType, Writer
from rosbags.convert import convert

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.site import Site
from reid_ros.core.report import Detections
from reid_ros.perception.reporter import Reporter
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.bag_types import known_types
from reid_ros.recordings.result_bag import ResultBag
from reid_ros.recordings.sources import open_source
from reid_ros.settings import PerceptionSettings


def read(*paths):
    """Each frame's camera and number, and the warnings."""
    source = open_source(list(paths), Site())
    frames = [(frame.camera, round(frame.picture().mean())) for frame in source.frames]
    return frames, [str(trouble) for trouble in source.troubles]


def north(numbers):
    return [("north", number) for number in numbers]


def data_file(folder):
    [file] = [file for file in folder.iterdir() if file.name != "metadata.yaml"]
    return file


def cut(file, share):
    content = file.read_bytes()
    file.write_bytes(content[: int(len(content) * share)])


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("mcap", mode) for mode in ("none", "storage", "file", "message")]
    + [("sqlite3", mode) for mode in ("none", "file", "message")],
)
def test_a_bag_reads_the_same_as_a_folder_as_a_file_and_without_metadata(
    record, tmp_path, storage, compression
):
    bag = record(tmp_path / "bag", range(5), storage=storage, compression=compression)
    assert read(bag) == read(data_file(bag)) == (north(range(5)), [])
    (bag / "metadata.yaml").unlink()
    assert read(bag) == (north(range(5)), [])


@pytest.mark.parametrize("compression", ["none", "bz2", "lz4"])
def test_a_ros1_bag_is_read_and_can_be_published_in_ros2(record, tmp_path, compression):
    bag = record(tmp_path / "old.bag", range(5), storage="ros1", compression=compression)
    assert read(bag) == (north(range(5)), [])
    new = record(tmp_path / "new", range(5))
    assert list(Bag(bag).serialized()) == list(Bag(new).serialized())


def test_a_split_bag_is_read_in_the_order_of_time(record, tmp_path):
    (tmp_path / "split").mkdir()
    for part in range(12):
        bag = record(tmp_path / f"part{part}", range(2 * part, 2 * part + 2))
        data_file(bag).rename(tmp_path / f"split/split_{part}.mcap")
    assert read(tmp_path / "split") == (north(range(24)), [])


def test_machines_bags_of_any_kind_are_read_together(record, tmp_path):
    bags = (
        record(tmp_path / "a", (0, 3), "north"),
        record(tmp_path / "b", (1, 4), "south", "sqlite3"),
        record(tmp_path / "c.bag", (2, 5), "east", "ros1"),
    )
    assert read(*bags) == (list(zip(["north", "south", "east"] * 2, range(6), strict=True)), [])


def test_a_camera_that_two_machines_recorded_counts_once(record, tmp_path):
    frames, [warning] = read(
        record(tmp_path / "a", range(30)), record(tmp_path / "b", range(10, 40))
    )
    assert frames == north(range(40))
    assert "both have /north/image_raw/compressed" in warning


def test_bags_that_share_no_time_are_named(record, tmp_path):
    _, [warning] = read(record(tmp_path / "a", (0, 1)), record(tmp_path / "b", (201, 202), "south"))
    assert "south's recording starts 20 s after north's ends" in warning


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *(("mcap", mode) for mode in ("none", "storage", "file")),
        ("sqlite3", "none"),
        *(("ros1", mode) for mode in ("none", "lz4")),
    ],
)
def test_a_bag_cut_short_gives_what_it_has_with_a_warning(record, tmp_path, storage, compression):
    bag = record(tmp_path / "cut.bag", range(200), storage=storage, compression=compression)
    cut(data_file(bag) if bag.is_dir() else bag, 0.75)
    frames, [warning] = read(bag)
    assert 100 < len(frames) < 160
    assert frames == north(range(len(frames)))
    assert f"cut short, as by a crash. Using the {len(frames)} messages" in warning


def test_a_cut_mcap_of_another_writer_gives_what_it_has(record, tmp_path):
    with (tmp_path / "cut.mcap").open("wb") as file:
        writer = Writer(file, chunk_size=20_000, compression=CompressionType.LZ4)
        writer.start("ros2")
        kind = "sensor_msgs/msg/CompressedImage"
        definition = known_types().generate_msgdef(kind, ros_version=2)[0]
        schema = writer.register_schema(kind, "ros2msg", definition.encode())
        channel = writer.register_channel("/north/image_raw/compressed", "cdr", schema)
        for _, arrival_ns, raw in Bag(record(tmp_path / "bag", range(40))).serialized():
            writer.add_message(channel, arrival_ns, raw, arrival_ns)
    frames, [_] = read(tmp_path / "cut.mcap")
    assert len(frames) > 30
    assert frames == north(range(len(frames)))


def test_messages_that_a_crash_left_in_the_write_ahead_log_are_read(record, tmp_path):
    bag = record(tmp_path / "bag", range(3), storage="sqlite3")
    database = sqlite3.connect(data_file(bag))
    database.execute("PRAGMA journal_mode = WAL")
    for _, arrival_ns, raw in Bag(record(tmp_path / "later", (3, 4))).serialized():
        database.execute("INSERT INTO messages VALUES (NULL, 1, ?, ?)", (arrival_ns, raw))
    database.commit()
    shutil.copytree(bag, tmp_path / "crashed")
    database.close()
    assert read(tmp_path / "crashed")[0] == north(range(5))


def test_an_empty_last_file_costs_none_of_the_others(record, tmp_path):
    bag = record(tmp_path / "bag", range(3))
    (bag / "bag_1.mcap").touch()
    frames, [warning] = read(bag)
    assert frames == north(range(3))
    assert "bag_1.mcap was cut short" in warning


def test_a_bag_without_definitions_is_read_but_for_a_damaged_message(record, tmp_path):
    bag = record(tmp_path / "bag", range(3), storage="sqlite3")
    with sqlite3.connect(data_file(bag)) as database:
        database.execute("DROP TABLE message_definitions")
        database.execute("UPDATE schema SET schema_version = 3")
        database.execute("UPDATE messages SET data = substr(data, 1, 40) WHERE id = 2")
    frames, [warning] = read(bag)
    assert frames == north((0, 2))
    assert "skipping messages" in warning


def test_a_topic_that_claims_to_be_h264_and_is_not_is_named(record, tmp_path):
    video = record(tmp_path / "video", range(3), "south", form="h264")
    frames, [warning] = read(video, record(tmp_path / "pictures", range(3)))
    assert frames == north(range(3))
    assert "/south/image_raw/compressed: skipping" in warning
    assert "not h264 video" in warning


def test_an_h264_topic_gives_the_frames_of_its_jpegs_from_its_first_keyframe(
    h264_bag, rendered_scene
):
    frames = list(Bag(h264_bag).frames())
    originals = {(f.camera, f.stamp_ns): f for f in Bag(rendered_scene / "bag").frames()}
    assert len(frames) == len({(frame.camera, frame.stamp_ns) for frame in frames}) == 3 * 7
    for frame in frames:
        original = originals[frame.camera, frame.stamp_ns]
        assert cv2.absdiff(frame.picture(), original.picture()).mean() < 4
        assert frame.geometry.calibrated


@pytest.mark.parametrize(("storage", "share"), [("mcap", 1), ("mcap", 0.9), ("sqlite3", 1)])
def test_memory_does_not_grow_with_a_bags_length(record, tmp_path, storage, share):
    def peak(count):
        bag = record(tmp_path / str(count), range(count), storage=storage)
        cut(data_file(bag), share)
        tracemalloc.start()
        assert sum(1 for _ in Bag(bag).serialized()) > 0.8 * count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    # The longer one has 9 MB more.
    assert peak(3500) < peak(1000) + 2**20


def test_a_ros1_bag_gives_the_same_lenses_and_poses(rendered_scene, tmp_path):
    new, old = rendered_scene / "bag", tmp_path / "old.bag"
    convert([new], old, "mcap", 8, None, "file", None, None, (), (), (), ())
    for ours, theirs in zip(Bag(old).frames(), Bag(new).frames(), strict=True):
        np.testing.assert_array_equal(ours.geometry.lens.k, theirs.geometry.lens.k)
        np.testing.assert_array_equal(ours.geometry.origin, theirs.geometry.origin)


def test_reports_stand_in_for_cameras_without_images_and_obey_the_cameras_file(
    rendered_scene, tmp_path
):
    frame, bag = next(Bag(rendered_scene / "bag").frames()), ResultBag(tmp_path / "reports", "map")
    nothing = Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int))
    for camera in (frame.camera, "car9"):
        report = Reporter(PerceptionSettings()).report(camera, 1, frame.geometry, nothing)
        bag.add_report(report, frame.arrival_ns)
    bag.close()

    def geometry(site):
        [(_, report)] = open_source([rendered_scene / "bag", tmp_path / "reports"], site).reports
        assert report.camera == "car9"
        return report.geometry

    np.testing.assert_allclose(geometry(Site()).origin, frame.geometry.origin)
    assert not geometry(Site(uncalibrated=True)).calibrated
    homography = [0.01, 0, -9.6, 0, 0.1, -54, 0, 0.004, -0.7]
    file = CamerasFile(cameras={"car9": {"width": 1280, "height": 720, "homography": homography}})
    assert geometry(Site(file)).homography.ravel().tolist() == homography
