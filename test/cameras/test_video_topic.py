import array
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from reid_ros.cameras.decoding import CorruptImageError, decode_image, is_plain_compressed
from reid_ros.cameras.video_topic import ImageReader
from reid_ros.recordings.bag_types import Topic, known_types

COUNT = 30
TEXTURE = cv2.resize(np.random.default_rng(0).integers(30, 220, (8, 32), np.uint8), (256, 64))
both_codecs = pytest.mark.parametrize("codec", ["h264", "hevc"])


def scene(number):
    return np.dstack([TEXTURE[:, 4 * number :][:, :96]] * 3)


@cache
def packets(codec="h264", settings="bframes=0", picture=scene, layout="bgr24"):
    """(frame number, bytes) in the order sent. Every tenth frame is a keyframe."""
    name = {"h264": "x264", "hevc": "x265"}[codec]
    encoder = av.CodecContext.create(f"lib{name}", "w")
    encoder.width, encoder.height, encoder.time_base = 96, 64, Fraction(1, 10)
    encoder.pix_fmt = "gray" if layout == "gray" else "yuv420p"
    quiet = ":log-level=none" * (codec == "hevc")
    settings = f"keyint=10:min-keyint=10:scenecut=0:open-gop=0:b-adapt=0:qp=10:{settings}{quiet}"
    encoder.options = {f"{name}-params": settings}
    frames = [av.VideoFrame.from_ndarray(picture(n), layout) for n in range(COUNT)]
    for number, frame in enumerate(frames):
        frame.pts = number
    return [(p.pts, bytes(p)) for frame in [*frames, None] for p in encoder.encode(frame)]


def header(number):
    return Header(stamp=Time(sec=number), frame_id="north")


def compressed(number, data, form="h264"):
    return CompressedImage(header=header(number), format=form, data=data)


def from_bag(kind, **fields):
    """Through a bag that carries no definitions."""
    raw = known_types().serialize_cdr(known_types().types[kind](**fields), kind)
    return Topic.of("/video", kind, "", ros1=False).decoded(bytes(raw))


def bag_time(number):
    return known_types().types["builtin_interfaces/msg/Time"](number, 0)


def ffmpeg_packet(number, data, form):
    return from_bag(
        "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
        header=known_types().types["std_msgs/msg/Header"](bag_time(number), "north"),
        width=96,
        height=64,
        pts=number,
        flags=0,
        is_bigendian=False,
        encoding=form,
        data=np.frombuffer(data, np.uint8),
    )


def ros1_packet(number, data, form):
    fields = {"img_width": 96, "img_height": 64, "pts": number, "flags": 0}
    return SimpleNamespace(
        header=header(number), encoding=form, data=array.array("B", data), **fields
    )


def foxglove(number, data, form):
    fields = {"frame_id": "north", "data": np.frombuffer(data, np.uint8), "format": form}
    return from_bag("foxglove_msgs/msg/CompressedVideo", timestamp=bag_time(number), **fields)


def numbers(images):
    """Checks that each is the picture that its stamp belongs to."""
    for image in images:
        assert (image.header.frame_id, is_plain_compressed(image)) == ("north", False)
        error = decode_image(image).astype(int) - scene(image.header.stamp.sec)
        assert np.abs(error).mean() < 3, image.header.stamp
    return [image.header.stamp.sec for image in images]


def read(sent, form, wrap=compressed):
    """None stands for a loss that DDS reports."""
    reader, images = ImageReader(), []
    for packet in sent:
        with suppress(CorruptImageError):
            images += reader.images(wrap(*packet, form)) if packet else reader.lost() or []
    return images + reader.flush()


@pytest.mark.parametrize(
    ("wrap", "form", "codec"),
    [
        (compressed, "h264", "h264"),
        (compressed, "H.265", "hevc"),
        (ffmpeg_packet, "libx264", "h264"),
        (ffmpeg_packet, "hevc;yuv420p;bgr8;bayer_rggb8", "hevc"),
        (ros1_packet, "hevc_nvenc", "hevc"),
        (foxglove, "h264", "h264"),
        (foxglove, "h265", "hevc"),
    ],
)
def test_each_message_of_video_gives_its_own_picture_at_once(wrap, form, codec):
    reader = ImageReader()
    given = [numbers(reader.images(wrap(*packet, form))) for packet in packets(codec)]
    assert (given, reader.flush()) == ([[number] for number in range(COUNT)], [])


@both_codecs
def test_b_frames_come_in_order_with_their_own_stamps(codec):
    sent = packets(codec, "bframes=3")
    assert sent != sorted(sent)
    assert numbers(read(sent, codec)) == list(range(COUNT))


@both_codecs
@pytest.mark.parametrize("settings", ["bframes=0", "bframes=3", "bframes=3:open-gop=1"])
def test_joining_midway_starts_at_the_next_keyframe(codec, settings):
    assert numbers(read(packets(codec, settings)[3:], codec)) == list(range(10, COUNT))


def test_joining_a_gradual_refresh_gives_pictures_once_they_are_whole():
    given = numbers(read(packets("h264", "bframes=0:intra-refresh=1")[3:], "h264"))
    assert given[-5:] == list(range(25, COUNT))


@both_codecs
@pytest.mark.parametrize("told", [[None], []], ids=["told", "untold"])
@pytest.mark.parametrize("lost", [4, 10])
def test_after_a_lost_message_it_waits_for_the_next_keyframe(codec, told, lost):
    sent = packets(codec)
    given = numbers(read(sent[:lost] + told + sent[lost + 1 :], codec))
    assert given == [*range(lost), *range(lost // 10 * 10 + 10, COUNT)]


@both_codecs
@pytest.mark.parametrize("lost", range(1, 12))
def test_no_loss_among_b_frames_gives_a_smeared_picture(codec, lost):
    sent = packets(codec, "bframes=3")
    given = numbers(read(sent[:lost] + sent[lost + 1 :], codec))
    assert (given[-10:], given) == (list(range(20, COUNT)), sorted(given))


def test_a_loss_is_noticed_whatever_the_parameter_set_holds():
    sent = packets("h264", "bframes=0:interlaced=1:slices=2:cqm=jvt")
    assert numbers(read(sent[:4] + sent[5:], "h264")) == [*range(4), *range(10, COUNT)]


@both_codecs
def test_a_loss_that_nobody_reported_is_named(codec):
    reader, sent = ImageReader(), packets(codec)
    reader.images(compressed(*sent[0], codec))
    with pytest.raises(CorruptImageError, match="missing"):
        reader.images(compressed(*sent[2], codec))


def test_a_message_cut_short_is_named_and_gives_no_picture():
    reader, sent = ImageReader(), packets()
    number, data = sent[10]
    with pytest.raises(CorruptImageError, match="next keyframe"):
        reader.images(compressed(number, data[:-600]))
    images = [image for each in sent[11:] for image in reader.images(compressed(*each))]
    assert numbers(images) == list(range(20, COUNT))


def test_parameter_sets_may_come_in_messages_of_their_own():
    units = [
        (number, b"\0\0\1" + unit)
        for number, data in packets()
        for unit in data.split(b"\0\0\1")[1:]
    ]
    assert numbers(read(units, "h264")) == list(range(COUNT))


def test_a_mosaic_sent_as_video_is_demosaiced():
    def mosaic(_):
        return np.tile(np.array([[200, 120], [120, 40]], np.uint8), (32, 48))

    sent = packets("hevc", "lossless=1", mosaic, "gray")
    image = read(sent, "hevc;gray;bayer_rggb8;bayer_rggb8", ffmpeg_packet)[0]
    np.testing.assert_allclose(decode_image(image)[20, 20], [40, 120, 200], atol=2)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (foxglove(0, b"data", "vp9"), "'vp9' is neither H.264 nor H.265"),
        (compressed(0, b"noise"), "5 bytes is not h264 video"),
        (compressed(0, b""), "0 bytes"),
        (compressed(0, b"\0\0\1\x65" + b"\xff" * 40), "Invalid data"),
    ],
)
def test_unreadable_video_says_why(message, cause):
    with pytest.raises(CorruptImageError, match=cause):
        ImageReader().images(message)


def test_video_without_keyframes_is_not_waited_for_in_silence():
    reader, message = ImageReader(), compressed(*packets()[1])
    with pytest.raises(CorruptImageError, match="send a keyframe"):
        [reader.images(message) for _ in range(1000)]


def test_pictures_pass_through_untouched():
    for message in (Image(encoding="bgr8"), CompressedImage(format="bgr8; jpeg compressed bgr8")):
        [image] = ImageReader().images(message)
        assert image is message


@pytest.mark.parametrize("png", [False, True])
def test_a_12_bit_camera_does_not_flicker_when_a_headlight_leaves(png):
    reader, greys = ImageReader(), []
    for headlight in (4095, 800, 4095, 800):
        samples = np.full((8, 8), 800, np.uint16)
        samples[0, 0] = headlight
        message = (
            CompressedImage(format="png", data=cv2.imencode(".png", samples)[1].tobytes())
            if png
            else Image(height=8, width=8, step=16, encoding="mono16", data=samples.tobytes())
        )
        greys += [decode_image(image)[4, 4, 0] for image in reader.images(message)]
    assert greys == [50] * 4


def test_pyav_is_not_imported_until_there_is_video():
    modules = "reid_ros.cameras.video_topic, reid_ros.cameras.stream, reid_ros.recordings.video"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'av' not in sys.modules"], check=True
    )
