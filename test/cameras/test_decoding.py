import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage, Image

from reid_ros.cameras.decoding import CorruptImageError, decode_image

BLUE, GREEN, RED = 40, 120, 200
# BT.601, in video range.
Y, U, V = 132, 81, 169


def tile(*rows):
    return np.tile(np.array(rows, np.uint8), (4, 4))


BYTES = {
    "bgr8": tile([BLUE, GREEN, RED] * 2, [BLUE, GREEN, RED] * 2),
    "rgb8": tile([RED, GREEN, BLUE] * 2, [RED, GREEN, BLUE] * 2),
    "bgra8": tile([BLUE, GREEN, RED, 9] * 2, [BLUE, GREEN, RED, 9] * 2),
    "rgba8": tile([RED, GREEN, BLUE, 9] * 2, [RED, GREEN, BLUE, 9] * 2),
    "yuv422": tile([U, Y, V, Y], [U, Y, V, Y]),
    "yuv422_yuy2": tile([Y, U, Y, V], [Y, U, Y, V]),
    "bayer_rggb8": tile([RED, GREEN], [GREEN, BLUE]),
    "bayer_bggr8": tile([BLUE, GREEN], [GREEN, RED]),
    "bayer_gbrg8": tile([GREEN, BLUE], [RED, GREEN]),
    "bayer_grbg8": tile([GREEN, RED], [BLUE, GREEN]),
}


def image(encoding, rows, padding=0, **fields):
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    return Image(
        height=8, width=8, encoding=encoding, step=rows.shape[1], data=rows.tobytes(), **fields
    )


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", BYTES)
def test_every_colour_encoding_gives_the_same_picture(encoding, padding):
    picture = decode_image(image(encoding, BYTES[encoding], padding))
    np.testing.assert_allclose(picture, np.broadcast_to([BLUE, GREEN, RED], (8, 8, 3)), atol=3)


@pytest.mark.parametrize(
    ("encoding", "pixel", "big_endian"),
    [("mono8", [77], 0), ("mono16", [5, 77], 0), ("mono16", [77, 5], 1)],
)
def test_grey_encodings_give_grey(encoding, pixel, big_endian):
    message = image(encoding, tile(pixel * 2, pixel * 2), padding=2, is_bigendian=big_endian)
    np.testing.assert_array_equal(decode_image(message), np.full((8, 8, 3), 77))


def test_a_png_comes_back_exactly():
    picture = np.random.default_rng(0).integers(0, 255, (6, 9, 3), np.uint8)
    message = CompressedImage(format="png", data=cv2.imencode(".png", picture)[1].tobytes())
    np.testing.assert_array_equal(decode_image(message), picture)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (CompressedImage(format="h264", data=b"\0\0\0\1"), "h264"),
        (CompressedImage(), "not a JPEG"),
        (Image(height=8, width=8, encoding="bgr8", step=24, data=b"short"), "5 bytes"),
        (image("32FC1", BYTES["bgra8"]), "32FC1"),
    ],
)
def test_an_unreadable_image_says_why(message, cause):
    with pytest.raises(CorruptImageError, match=cause):
        decode_image(message)
