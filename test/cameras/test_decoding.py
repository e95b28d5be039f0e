import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage, Image

from reid_ros.cameras.decoding import CorruptImageError, decode_image, is_plain_compressed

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
    assert_orange(decode_image(image(encoding, BYTES[encoding], padding)))


@pytest.mark.parametrize(
    ("encoding", "pixel", "big_endian"),
    [("mono8", [77], 0), ("mono16", [5, 77], 0), ("mono16", [77, 5], 1)],
)
def test_grey_encodings_give_grey(encoding, pixel, big_endian):
    message = image(encoding, tile(pixel * 2, pixel * 2), padding=2, is_bigendian=big_endian)
    np.testing.assert_array_equal(decode_image(message), np.full((8, 8, 3), 77))


def assert_orange(picture):
    expected = np.broadcast_to([BLUE, GREEN, RED], (8, 8, 3))
    np.testing.assert_allclose(picture, expected, atol=3)
    assert picture.dtype == np.uint8


@pytest.mark.parametrize("padding", [0, 4])
@pytest.mark.parametrize(
    ("encoding", "pair"), [("nv12", [U, V]), ("nv21", [V, U]), ("nv24", [U, V])]
)
def test_semi_planar_encodings_give_the_same_picture(encoding, pair, padding):
    luma = np.pad(np.full((8, 8), Y), ((0, 0), (0, padding)))
    chroma = np.tile(pair, (8, 8) if encoding == "nv24" else (4, 4))
    chroma = np.pad(chroma, ((0, 0), (0, padding * chroma.shape[1] // 8)))
    data = np.r_[luma.ravel(), chroma.ravel()].astype(np.uint8).tobytes()
    for step in (8 + padding, len(data) // 8):
        assert_orange(
            decode_image(Image(height=8, width=8, encoding=encoding, step=step, data=data))
        )


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("encoding", [name for name in BYTES if name.endswith("8")])
def test_a_sensor_that_fills_part_of_16_bits_is_as_bright_as_any(encoding, bits, order):
    rows = (BYTES[encoding].astype(int) << bits - 8).astype(f"{order}u2").view(np.uint8)
    assert_orange(
        decode_image(image(f"{encoding[:-1]}16", rows, 3, is_bigendian=int(order == ">")))
    )


def compressed(form, pixels):
    options = (
        (".png", pixels) if "png" in form else (".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 100])
    )
    return CompressedImage(format=form, data=cv2.imencode(*options)[1].tobytes())


ORANGE = BYTES["bgr8"].reshape(8, 8, 3)


@pytest.mark.parametrize(
    ("form", "pixels", "plain"),
    [
        ("bayer_rggb8; jpeg compressed ", BYTES["bayer_rggb8"], False),
        ("bayer_grbg8; jpeg compressed mono8", BYTES["bayer_grbg8"], False),
        ("bayer_gbrg8; png compressed bayer_gbrg8", BYTES["bayer_gbrg8"], False),
        ("bayer_bggr16; png compressed ", BYTES["bayer_bggr8"].astype(np.uint16) << 4, False),
        ("bayer_rggb8; jpeg compressed ", ORANGE, False),
        ("bgr16; png compressed bgr16", ORANGE.astype(np.uint16) << 2, False),
        ("bayer_rggb8; jpeg compressed bgr8", ORANGE, True),
        ("rgb8; jpeg compressed bgr8", ORANGE, True),
        ("png", ORANGE, True),
    ],
)
def test_compressed_mosaics_and_deep_pngs_give_the_same_picture(form, pixels, plain):
    message = compressed(form, pixels)
    assert_orange(decode_image(message))
    assert is_plain_compressed(message) == plain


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
        (image("nv12", BYTES["bayer_rggb8"]), "64 bytes"),
        (Image(height=3, width=3, encoding="nv21", step=3, data=bytes(18)), "can't be 3x3"),
    ],
)
def test_an_unreadable_image_says_why(message, cause):
    with pytest.raises(CorruptImageError, match=cause):
        decode_image(message)
