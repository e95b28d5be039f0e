import cv2
import numpy as np
import pytest

from reid_ros.cameras.site import Site
from reid_ros.errors import InputError
from reid_ros.recordings.sources import open_source


def grey(level):
    return np.full((48, 64, 3), level, np.uint8)


def read(*paths, **options):
    source = open_source(list(paths), Site(), **options)
    frames = [
        (f.camera, f.stamp_ns // 10**6, round(f.picture().mean() / 50)) for f in source.frames
    ]
    assert source.count == len(frames)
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
