"""The images of one topic, whether its messages are pictures or pieces of video."""

import re
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING

from reid_ros.cameras import nal_units
from reid_ros.cameras.bit_depth import BitDepth
from reid_ros.cameras.decoding import (
    CorruptImageError,
    DecodedImage,
    decode_image,
    demosaiced,
    has_16_bits,
)
from reid_ros.cameras.message_fields import Message
from reid_ros.cameras.video_decoder import VideoDecoder
from reid_ros.cameras.video_frame import bgr_of, luma_of
from reid_ros.core.arrays import Pixels

if TYPE_CHECKING:
    from av import VideoFrame

# Publishers name either the codec or their encoder: "h264", "H.265", "libx264", "hevc_nvenc".
_CODECS = {
    "h264": re.compile(r"[hx]\.?264|\bavc", re.I),
    "hevc": re.compile(r"[hx]\.?265|hevc", re.I),
}
# ffmpeg_image_transport's "codec;pixel format;what the encoder was given;original encoding".
_MOSAIC = re.compile(r"[^;]*;[^;]*;(bayer_[rgb]{4}8)")
# Well above the 16 frames that a decoder may hold back.
_KEPT_HEADERS = 64
# x264 and x265 send a keyframe every 250 frames by default.
_PATIENCE_MESSAGES = 300
_MAX_PARAMETER_BYTES = 2**16


class ImageReader:
    """Give it every message of its topic, in order. Only converting an image can be skipped."""

    def __init__(self) -> None:
        self._depth = BitDepth()
        self._video: _Video | None = None

    def images(self, message: Message) -> list[Message]:
        """Each is for `decode_image`. Raises CorruptImageError, and can go on after it."""
        form = _video_format(message)
        if form is None:
            if has_16_bits(message):
                return [DecodedImage(message.header, partial(decode_image, message, self._depth))]
            return [message]
        if self._video is None or self._video.form != form:
            self._video = _Video(form)
        return self._video.images(_header(message), bytes(message.data))

    def lost(self) -> None:
        """A message was dropped before the next one."""
        if self._video:
            self._video.lost()

    def flush(self) -> list[Message]:
        return self._video.flush() if self._video else []


class _Video:
    def __init__(self, form: str) -> None:
        import av

        self.form = form
        self._codec = _codec(form)
        if not self._codec:
            raise CorruptImageError(
                f"the video format '{form}' is neither H.264 nor H.265. Set its encoder to one"
            )
        context = av.CodecContext.create(self._codec, "r")
        assert isinstance(context, av.VideoCodecContext)
        self._decoder = VideoDecoder(context, live=True)
        self._headers: dict[int, Message] = {}
        self._held: list[Message] = []
        self._parameters = b""
        self._count = self._last_fruitful = 0

    def images(self, header: Message, data: bytes) -> list[Message]:
        import av

        self._count += 1
        if not nal_units.is_annex_b(data):
            self.lost()
            raise CorruptImageError(
                f"a message of {len(data)} bytes is not {self.form} video in Annex B form"
            )
        if not nal_units.has_picture(self._codec, data):
            # Some encoders send their parameter sets in messages of their own.
            self._parameters = (self._parameters + data)[-_MAX_PARAMETER_BYTES:]
            return []
        keyframe = nal_units.is_keyframe(self._codec, data)
        if keyframe or not self._decoder.waiting:
            data, self._parameters = self._parameters + data, b""
        packet = av.Packet(data)
        packet.pts, packet.is_keyframe = self._count, keyframe
        self._headers[self._count] = header
        if len(self._headers) > _KEPT_HEADERS:
            del self._headers[next(iter(self._headers))]
        self._hold(self._decoder.decode(packet))
        if self._decoder.damage:
            raise CorruptImageError(
                f"{self.form} video is skipped up to its next keyframe: {self._decoder.damage}"
            )
        if self._count - self._last_fruitful >= _PATIENCE_MESSAGES:
            self._last_fruitful = self._count
            raise CorruptImageError(
                f"{_PATIENCE_MESSAGES} messages of {self.form} video gave no picture. "
                "Have the encoder send a keyframe with its parameter sets every second"
            )
        return self._release()

    def lost(self) -> None:
        self._hold(self._decoder.flush())

    def flush(self) -> list[Message]:
        self.lost()
        return self._release()

    def _hold(self, frames: list["VideoFrame"]) -> None:
        for frame in frames:
            if (header := self._headers.pop(frame.pts or 0, None)) is not None:
                self._held.append(DecodedImage(header, partial(self._picture, frame)))
                self._last_fruitful = self._count

    def _release(self) -> list[Message]:
        images, self._held = self._held, []
        return images

    def _picture(self, frame: "VideoFrame") -> Pixels:
        mosaic = _MOSAIC.match(self.form)
        return demosaiced(luma_of(frame), mosaic[1]) if mosaic else bgr_of(frame)


def _video_format(message: Message) -> str | None:
    """None for a picture."""
    if hasattr(message, "pts"):  # FFMPEGPacket
        return str(message.encoding)
    if hasattr(message, "encoding"):
        return None
    return str(message.format) if hasattr(message, "timestamp") or _codec(message.format) else None


def _codec(form: str) -> str:
    return next((codec for codec, names in _CODECS.items() if names.search(form)), "")


def _header(message: Message) -> Message:
    if hasattr(message, "header"):
        return message.header
    return SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)
