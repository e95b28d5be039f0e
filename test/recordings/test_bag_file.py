import pytest
from mcap.writer import IndexType, Writer

from reid_ros.errors import InputError
from reid_ros.recordings.bag_files import BagFiles
from reid_ros.recordings.receive_order import in_order

START_NS, PERIOD_NS, DAY_NS = 1_700_000_000 * 10**9, 10**8, 86_400 * 10**9
UNINDEXED = {
    "unchunked": {"use_chunking": False},
    "no message indexes": {"chunk_size": 500, "index_types": IndexType.CHUNK},
    "no indexes": {"chunk_size": 500, "index_types": IndexType.NONE},
}


def steady(numbers, topic="/north"):
    return [(topic, START_NS + number * PERIOD_NS, number) for number in numbers]


def write(path, messages, encodings=None, profile="ros2", **options):
    """Each message is a topic, a receive time and a number."""
    with path.open("wb") as file:
        writer, channels = Writer(file, **options), {}
        writer.start(profile)
        ros = writer.register_schema("std_msgs/msg/UInt8", "ros2msg", b"uint8 data")
        for topic, arrival_ns, number in messages:
            if topic not in channels:
                encoding, schema = (encodings or {}).get(topic, "cdr"), ros
                if encoding != "cdr":
                    schema = writer.register_schema("foxglove.RawImage", encoding, b"\xff")
                channels[topic] = writer.register_channel(topic, encoding, schema)
            writer.add_message(channels[topic], arrival_ns, bytes([0, 1, 0, 0, number]), 0)
        writer.finish()
    return path


def read(*paths):
    """The messages as `write` takes them, and the warnings."""
    warnings = []
    records = BagFiles(paths, warnings.append).records({"/north", "/south"})
    return [(topic.name, arrival_ns, raw[-1]) for topic, arrival_ns, raw in records], warnings


@pytest.mark.parametrize("layout", UNINDEXED)
def test_a_file_without_indexes_gives_all_its_messages_and_no_warning(tmp_path, layout):
    messages = steady(range(200))
    assert read(write(tmp_path / "a.mcap", messages, **UNINDEXED[layout])) == (messages, [])


@pytest.mark.parametrize("layout", UNINDEXED)
@pytest.mark.parametrize(
    ("number", "error_ns"),
    [(11, -START_NS), (11, -5 * 10**9), (11, DAY_NS), (0, DAY_NS), (49, -DAY_NS)],
)
def test_one_wild_receive_time_disturbs_neither_its_file_nor_the_next(
    tmp_path, layout, number, error_ns
):
    messages = steady(range(50))
    messages[number] = "/north", messages[number][1] + error_ns, number
    found, warnings = read(
        write(tmp_path / "a.mcap", messages, **UNINDEXED[layout]),
        write(tmp_path / "b.mcap", steady(range(50, 100)), **UNINDEXED[layout]),
    )
    assert ([n for _, _, n in found], warnings) == (list(range(100)), [])
    assert all(abs(ns - START_NS - n * PERIOD_NS) <= PERIOD_NS for _, ns, n in found)


@pytest.mark.parametrize("error_ns", [-START_NS, -DAY_NS, DAY_NS])
def test_a_wild_receive_time_in_an_indexed_file_stays_between_its_neighbours(tmp_path, error_ns):
    messages = steady(range(50))
    messages[11] = "/north", messages[11][1] + error_ns, 11
    found, warnings = read(write(tmp_path / "a.mcap", messages, chunk_size=500))
    assert ([n for _, _, n in found], warnings) == (list(range(50)), [])
    assert found[11][1] == found[12][1]


def test_a_long_pause_after_an_indexed_files_first_message_is_kept(tmp_path):
    messages = [("/south", START_NS - DAY_NS, 0), *steady(range(1, 50))]
    assert read(write(tmp_path / "a.mcap", messages)) == (messages, [])


@pytest.mark.parametrize(
    "messages",
    [
        steady([0, 1, 3, 2, 4, 7, 5, 6, 8, 9]),
        steady(range(0, 200, 2)) + steady(range(1, 200, 2), "/south"),
        steady([0, 100, 101, 102, 103, 104, 200]),
    ],
    ids=["jitter", "topic after topic", "pauses"],
)
def test_true_receive_times_are_kept_and_sorted(tmp_path, messages):
    found = read(write(tmp_path / "a.mcap", messages, use_chunking=False))
    assert found == (sorted(messages, key=lambda message: message[1]), [])


def test_sorting_holds_no_more_than_its_share_of_memory():
    records = iter([(None, number, b"0123456789") for number in range(100)])
    next(in_order(records, DAY_NS, max_held_bytes=100))
    assert len(list(records)) == 89


def test_an_unchunked_file_that_was_cut_gives_every_whole_message(tmp_path):
    path = write(tmp_path / "a.mcap", steady(range(200)), use_chunking=False)
    content = path.read_bytes()
    path.write_bytes(content[: content.index(bytes([0, 1, 0, 0, 150, 5])) + 2])
    found, [warning] = read(path)
    assert found == steady(range(150))
    assert "cut short" in warning


@pytest.mark.parametrize("profile", ["", "ros2"])
def test_a_file_in_other_encodings_is_refused_with_their_names_and_topics(tmp_path, profile):
    encodings = {"/north": "protobuf", "/south": "protobuf", "/log": "json"}
    messages = [message for topic in encodings for message in steady([0], topic)]
    with pytest.raises(InputError, match=r"a.mcap .* json on /log; protobuf on /north, /south"):
        read(write(tmp_path / "a.mcap", messages, encodings, profile))


@pytest.mark.parametrize("profile", ["", "ros2"])
def test_a_mixed_file_names_the_topics_that_it_skips(tmp_path, profile):
    messages = steady(range(5)) + steady([5], "/south")
    found, [warning] = read(write(tmp_path / "a.mcap", messages, {"/south": "protobuf"}, profile))
    assert found == steady(range(5))
    assert "protobuf on /south" in warning
