from pathlib import Path

import cv2
import numpy as np
import pytest

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.site import Site
from reid_ros.errors import InputError
from reid_ros.recordings.excerpt import Excerpt
from reid_ros.recordings.sources import open_source


def grey(level):
    return np.full((48, 64, 3), level, np.uint8)


def read(*paths, rate_hz=None, **options):
    source = open_source(list(paths), Site(), excerpt=Excerpt(rate_hz=rate_hz), **options)
    frames = [
        (f.camera, f.stamp_ns // 10**6, round(f.picture().mean() / 50)) for f in source.frames
    ]
    assert source.count == (None if rate_hz else len(frames))
    return frames


def test_videos_are_cameras_with_their_own_frame_times(tmp_path):
    for name, rate, count in (("north", 10, 3), ("south", 4, 2)):
        video = cv2.VideoWriter(
            str(tmp_path / f"{name}.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), rate, (64, 48)
        )
        for index in range(count):
            video.write(grey(50 * index))
        video.release()
    assert read(tmp_path / "south.mp4", tmp_path / "north.mp4") == [
        ("north", 0, 0),
        ("south", 0, 0),
        ("north", 100, 1),
        ("north", 200, 2),
        ("south", 250, 1),
    ]


def test_a_folder_of_12_bit_pictures_does_not_flicker_when_a_headlight_leaves(tmp_path):
    for index, brightest in enumerate((4000, 800)):
        samples = np.full((48, 64), 800, np.uint16)
        samples[0, 0] = brightest
        cv2.imwrite(str(tmp_path / f"{10**18 + index}.png"), samples)
    assert [frame.picture()[9, 9, 0] for frame in open_source([tmp_path], Site()).frames] == [
        50,
        50,
    ]


def test_a_decomposed_accent_in_a_files_name_is_the_camera_of_the_cameras_file(tmp_path):
    entry = {"width": 64, "height": 48, "clock_offset_s": 0.5}
    site = Site(CamerasFile(cameras={"s\u00fcd": entry}))
    [frame] = open_source([film(tmp_path / "su\u0308d.mp4", count=1)], site).frames
    assert (frame.camera, frame.geometry.clock_offset_s) == ("s\u00fcd", 0.5)


def test_a_folder_needs_a_rate_unless_its_names_are_stamps(tmp_path):
    for folder, names in (("a", ("frame9", "frame10")), ("b", (10**18, 10**18 + 10**8))):
        (tmp_path / folder).mkdir()
        for index, name in enumerate(names):
            cv2.imwrite(str(tmp_path / folder / f"{name}.png"), grey(50 * index))
    assert read(tmp_path / "a", rate_hz=5) == [("a", 0, 0), ("a", 200, 1)]
    assert read(tmp_path / "b") == [("b", 10**12, 0), ("b", 10**12 + 100, 1)]
    with pytest.raises(InputError, match="--rate"):
        read(tmp_path / "a")


def test_a_missing_video_and_mixed_sources_are_named(tmp_path):
    with pytest.raises(InputError, match="no such video"):
        read(tmp_path / "north.mp4")
    with pytest.raises(InputError, match="either bags"):
        read(tmp_path / "north.mp4", tmp_path / "boxes.csv")


def film(path, codec="mp4v", count=3, size=(64, 48)):
    path.parent.mkdir(exist_ok=True)
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, size)
    for index in range(count):
        video.write(np.full((size[1], size[0], 3), 50 * index % 250, np.uint8))
    video.release()
    return path


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("MP4", "mp4v"), ("mov", "mp4v"), ("mkv", "XVID"), ("avi", "MJPG"), ("ts", "mp4v")],
)
def test_common_containers_give_the_same_frames(tmp_path, suffix, codec):
    source = open_source([film(tmp_path / f"north.{suffix}", codec, count=30)], Site())
    frames = [(frame.stamp_ns, round(frame.picture().mean() / 50)) for frame in source.frames]
    assert (frames, list(source.troubles)) == ([(n * 40_000_000, n % 5) for n in range(30)], [])


def test_a_videos_uneven_frame_times_are_kept(tmp_path):
    path = film(tmp_path / "north.mkv", "MJPG")
    # The last block's track number, and its time: 80 ms become 500.
    before, block, after = path.read_bytes().rpartition(b"\x81\x00\x50\x80")
    assert block
    path.write_bytes(before + b"\x81\x01\xf4\x80" + after)
    assert read(path) == [("north", 0, 0), ("north", 40, 1), ("north", 500, 2)]


def test_each_video_has_its_own_start(tmp_path):
    paths = film(tmp_path / "north/video.mp4", count=2), film(tmp_path / "south/video.mp4", count=2)
    assert read(*paths, starts_ns={"north": 30_000_000}) == [
        ("south", 0, 0),
        ("north", 30, 0),
        ("south", 40, 1),
        ("north", 70, 1),
    ]
    with pytest.raises(InputError, match="Did you mean 'north'"):
        read(*paths, starts_ns={"nort": 1})


def test_a_folder_of_videos_is_a_camera_each(tmp_path):
    for name in ("north", "south"):
        film(tmp_path / f"{name}.mp4", count=1)
    assert read(tmp_path) == [("north", 0, 0), ("south", 0, 0)]


def test_a_video_cut_short_gives_what_it_has_with_a_warning(tmp_path):
    path = film(tmp_path / "north.avi", "MJPG", count=200)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    source = open_source([path], Site())
    assert 50 < len(list(source.frames)) < 120
    assert "of its 8.0 s" in next(iter(source.troubles)).text


def test_input_past_a_limit_is_refused_before_it_is_read(tmp_path):
    with pytest.raises(InputError, match="8208 pixels is over 8192"):
        read(film(tmp_path / "wide.avi", "MJPG", count=1, size=(8208, 16)))
    for number in range(257):
        (tmp_path / str(number)).mkdir()
        (tmp_path / f"{number}/0.png").touch()
    with pytest.raises(InputError, match="257 cameras are over the limit of 256"):
        read(*(tmp_path / str(number) for number in range(257)), rate_hz=1)


def test_a_live_stream_is_sent_to_the_cameras_file():
    with pytest.raises(InputError, match="camera's url in the cameras file"):
        read(Path("rtsp://camera.invalid/stream.mp4"))


def test_a_file_that_is_no_video_is_one_plain_message(reid, tmp_path):
    (tmp_path / "north.mp4").write_bytes(b"not a video")
    result = reid("replay", tmp_path / "north.mp4", "--out", tmp_path / "out")
    [line] = result.stderr.splitlines()
    assert (result.returncode, "can't be read as a video" in line) == (2, True)
