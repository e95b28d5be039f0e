from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from reid_ros.errors import InputError
from reid_ros.recordings.video import SUFFIXES, Video

BGR = (40, 160, 220)


def write(path, frames, codec="libx264", rate=10, rotation=0, **options):
    bare = {".264": "h264", ".265": "hevc"}.get(path.suffix)
    with av.open(path, "w", bare) as container:
        stream = container.add_stream(codec, rate, options)
        stream.codec_context.width, stream.codec_context.height = frames[0].width, frames[0].height
        if rotation:
            stream.set_display_rotation(rotation)
        for frame in [*frames, None]:
            container.mux(stream.encode(frame))
    return path


def frame(pixels):
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, np.uint8), "bgr24")


def greys(count):
    return [frame(np.full((64, 96, 3), 8 * number)) for number in range(count)]


def read(path):
    """Milliseconds, pictures and warnings. Pictures are converted after the file is closed."""
    warnings = []
    times, pictures = zip(*Video(path, warnings.append).pictures(), strict=True)
    return [time / 1e6 for time in times], [picture() for picture in pictures], warnings


@pytest.mark.parametrize("name", ["a.h264", "a.264", "a.h265", "a.265", "a.hevc", "a.mp4", "a.ts"])
def test_a_video_with_b_frames_is_timed_by_its_own_rate(tmp_path, name):
    x265 = {"codec": "libx265", "x265-params": "log-level=none"}
    path = write(tmp_path / name, greys(12), rate=5, **(x265 if name[-1] in "5c" else {}))
    times, pictures, warnings = read(path)
    assert (path.suffix in SUFFIXES, times, warnings) == (True, [200 * n for n in range(12)], [])
    assert [round(picture.mean() / 8) for picture in pictures] == list(range(12))
    assert Video(path, print).count == 12


def test_a_bare_stream_without_a_rate_warns_of_the_assumed_one(tmp_path):
    options = {"x265-params": "log-level=none:vui-timing-info=0"}
    times, _, [warning] = read(write(tmp_path / "a.hevc", greys(3), "libx265", **options))
    assert (times, "25 Hz is assumed" in warning) == ([0, 40, 80], True)


@pytest.mark.parametrize(("order", "first_row"), [("tff", 0), ("bff", 1)])
def test_interlaced_video_shows_its_first_field_without_combing(tmp_path, order, first_row):
    first, second = np.full((2, 64, 96, 3), 60)
    first[:, 20:40] = second[:, 50:70] = 200
    woven = second.copy()
    woven[first_row::2] = first[first_row::2]
    frames = [frame(woven).reformat(format="yuv420p") for _ in range(3)]
    graph = av.filter.Graph()
    source = graph.add_buffer(width=96, height=64, format="yuv420p", time_base=Fraction(1, 10))
    graph.link_nodes(source, graph.add("setfield", order), graph.add("buffersink")).configure()
    frames = [graph.vpush(each) or graph.vpull() for each in frames]
    times, pictures, _ = read(write(tmp_path / "a.mp4", frames, flags="+ildct+ilme", qp="5"))
    assert times == [0, 100, 200]
    for picture in pictures:
        np.testing.assert_allclose(picture[2:-2], first[2:-2], atol=10)


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_a_phones_video_is_turned_upright(tmp_path, degrees):
    stored = np.zeros((64, 96, 3))
    stored[:32, :48] = 255
    _, [picture], _ = read(write(tmp_path / "a.mp4", [frame(stored)], rotation=degrees))
    player = cv2.VideoCapture(str(tmp_path / "a.mp4"))
    player.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    np.testing.assert_array_equal(picture > 128, player.read()[1] > 128)
    assert picture[0, 0, 0] < 128


@pytest.mark.parametrize("flags", ["0", "+ildct"], ids=["progressive", "interlaced"])
@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    ("matrix", "kr", "kb"), [("bt709", 0.2126, 0.0722), ("smpte170m", 0.299, 0.114)]
)
def test_colours_follow_the_stated_matrix_and_range(tmp_path, matrix, kr, kb, full, flags):
    blue, green, red = BGR
    y = kr * red + (1 - kr - kb) * green + kb * blue
    chroma = np.array([(blue - y) / (1 - kb), (red - y) / (1 - kr)]) / 2
    yuv = (y, *(128 + chroma)) if full else (16 + y * 219 / 255, *(128 + chroma * 224 / 255))
    planes = np.repeat(np.round(yuv), [64 * 96, 16 * 96, 16 * 96]).astype(np.uint8)
    frames = [av.VideoFrame.from_ndarray(planes.reshape(-1, 96), "yuv420p")]
    tags = {"x264-params": f"colormatrix={matrix}:fullrange={'on' if full else 'off'}"}
    _, [picture], _ = read(write(tmp_path / "a.h264", frames, flags=flags, qp="5", **tags))
    np.testing.assert_allclose(picture[30, 40], BGR, atol=4)


@pytest.mark.parametrize("name", ["a.h264", "a.mkv"])
def test_damaged_pictures_are_left_out_with_a_warning_and_later_ones_keep_their_times(
    tmp_path, name
):
    noise = np.random.default_rng(0).integers(0, 20, (30, 64, 96, 1))
    frames = [frame(np.tile(noise[n] + 7 * n, 3)) for n in range(30)]
    path = write(tmp_path / name, frames, **{"x264-params": "keyint=10:scenecut=0:bframes=0:qp=9"})
    with av.open(path) as container:
        packet = [bytes(each) for each in container.demux()][14]
    path.write_bytes(path.read_bytes().replace(packet[40:240], b"\xff" * 200))
    times, pictures, [warning] = read(path)
    kept = [*range(14), *range(20, 30)]
    assert (times, "6 of its pictures" in warning) == ([100 * n for n in kept], True)
    assert [round((picture.mean() - 9) / 7) for picture in pictures] == kept


def test_a_file_with_only_sound_is_refused(tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as container:
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), layout="mono")
        sound.sample_rate = 8000
        container.mux(container.add_stream("pcm_s16le", 8000).encode(sound))
    with pytest.raises(InputError, match="can't be read as a video"):
        read(tmp_path / "a.mkv")
