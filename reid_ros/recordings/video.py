"""Reads a video's pictures with their own times."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from reid_ros.cameras.video_decoder import VideoDecoder
from reid_ros.cameras.video_frame import bgr_of
from reid_ros.core.arrays import Pixels
from reid_ros.core.limits import MAX_IMAGE_SIDE_PX
from reid_ros.errors import InputError

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

SUFFIXES = (
    *(".264", ".265", ".avi", ".flv", ".h264", ".h265", ".hevc", ".m2ts", ".m4v", ".mkv"),
    *(".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"),
)
_BARE_FORMATS = ("h264", "hevc")
_ASSUMED_HZ = 25
# Above this, a header gives the unit of its clock and not a frame rate.
_MAX_HZ = 500
# A container's length is rounded, and may be that of its sound.
_SLACK_S = 1.0


class Video:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        import av

        if not path.is_file():
            raise InputError(f"{path}: no such video.")
        self._path, self._warn = path, warn
        self._damage, self._packets = "", 0
        unreadable = InputError(
            f"{path} can't be read as a video. It is damaged, was never closed, "
            "or has a codec that FFmpeg lacks."
        )
        try:
            container = _open(path)
        except av.FFmpegError:
            raise unreadable from None
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise unreadable
        side = max(stream.codec_context.width, stream.codec_context.height)
        if side > MAX_IMAGE_SIDE_PX:
            raise InputError(f"{path}: a side of {side} pixels is over {MAX_IMAGE_SIDE_PX}.")
        self._bare = container.format.name in _BARE_FORMATS
        rate_hz = _rate_in_headers_hz(path) if self._bare else stream.guessed_rate
        self._period_s = 1 / float(rate_hz or _ASSUMED_HZ)
        self._unit_s = float(stream.time_base)
        self._start = stream.start_time or 0
        length_s = (stream.duration or 0) * self._unit_s or (container.duration or 0) / av.time_base
        self.count: int = stream.frames or round(length_s / self._period_s)
        """As the container states or implies it."""
        self._stated_s = max(length_s, self.count / float(stream.average_rate or np.inf))
        if self._bare:
            self.count = _count_packets(path)
        frames = self._decoded(container, stream)
        if (first := next(frames, None)) is None:
            raise unreadable
        self._frames = chain([first], frames)
        if self._bare and not rate_hz:
            warn(
                f"{path} states no frame rate, so {_ASSUMED_HZ} Hz is assumed. For another, "
                f"run: ffmpeg -r RATE -i {path.name} -c copy {path.stem}.mp4"
            )

    def pictures(self) -> Iterator[tuple[int, Callable[[], Pixels]]]:
        """Each with its nanoseconds since the video's start. It is converted only when called."""
        time_s, given = -self._period_s, 0
        for frame in self._frames:
            own_s = -np.inf
            if frame.pts is not None and not self._bare:
                own_s = (frame.pts - self._start) * self._unit_s
            elif frame.pts is not None and self._damage and frame.key_frame:
                own_s = frame.pts * self._period_s
            # A bare stream has no times, and a decoder's last pictures may have lost theirs.
            time_s, given = own_s if own_s > time_s else time_s + self._period_s, given + 1
            yield round(time_s * 1e6) * 1000, partial(_upright, frame)
        if time_s + self._period_s < 0.9 * self._stated_s - _SLACK_S:
            self._warn(f"{self._path} ends after {time_s:.1f} of its {self._stated_s:.1f} s.")
        if self._damage and given < self._packets:
            self._warn(
                f"{self._path}: {self._packets - given} of its pictures were left out, from each "
                f"fault up to the next keyframe. The first fault: {self._damage}."
            )

    def _decoded(
        self, container: "InputContainer", stream: "VideoStream"
    ) -> Iterator["VideoFrame"]:
        import av

        decoder = VideoDecoder(stream.codec_context, live=False)
        with container:
            try:
                for packet in container.demux(stream):
                    if self._bare:  # A keyframe's number puts the time right after a gap.
                        packet.pts = self._packets
                    self._packets += packet.size > 0
                    frames = decoder.decode(packet)
                    self._damage = self._damage or decoder.damage
                    yield from frames
            except av.FFmpegError as error:
                self._warn(f"{self._path} breaks off at picture {self._packets}: {error.strerror}.")
            frames = decoder.flush()
            self._damage = self._damage or decoder.damage
            yield from frames


def _open(path: Path) -> "InputContainer":
    import av

    # A playlist under a video's name must not reach the network.
    return av.open(f"file:{path.absolute()}", "r", options={"protocol_whitelist": "file"})


def _count_packets(path: Path) -> int:
    with _open(path) as container:
        return sum(packet.size > 0 for packet in container.demux())


def _rate_in_headers_hz(path: Path) -> float | None:
    """Asks a fresh decoder, since the demuxer answers 25 Hz where the headers are silent."""
    import av

    with _open(path) as container:
        stream = container.streams.video[0]
        codec = av.CodecContext.create(stream.codec_context.name, "r")
        assert isinstance(codec, av.VideoCodecContext)
        for packet in islice(filter(lambda each: each.is_keyframe, container.demux(stream)), 1):
            with suppress(av.FFmpegError):
                codec.decode(packet)
                codec.decode(None)
        return float(codec.framerate) if codec.framerate and codec.framerate <= _MAX_HZ else None


def _upright(frame: "VideoFrame") -> Pixels:
    turns, rest = divmod(frame.rotation, 90)
    return np.ascontiguousarray(np.rot90(bgr_of(frame), 0 if rest else turns))
