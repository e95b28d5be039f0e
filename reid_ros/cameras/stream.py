"""Keeps a network camera's stream open, and hands its pictures on as they come."""

import errno
import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from reid_ros.cameras.lasting_thread import LastingThread
from reid_ros.cameras.stream_clock import StreamClock
from reid_ros.cameras.stream_url import StreamUrl
from reid_ros.cameras.video_decoder import VideoDecoder
from reid_ros.cameras.video_frame import bgr_of
from reid_ros.core.arrays import Pixels
from reid_ros.errors import InputError

if TYPE_CHECKING:
    from av import FFmpegError, Packet, VideoStream
    from av.container import InputContainer

_OPTIONS = {
    "protocol_whitelist": "http,https,tcp,tls",
    # No playlists, which name other places to read.
    "format_whitelist": "rtsp,mpjpeg,mjpeg,mpegts,flv,h264,hevc,matroska,mov,asf",
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    # A proxy from the environment would be sent the password.
    "http_proxy": "",
    "analyzeduration": "100000",
    "fpsprobesize": "0",
}
_BACKOFF_S = (0.25, 0.5, 1.0, 2.0)
# Cameras lock an account after a few failed logins in quick succession.
_LOGIN_BACKOFF_S = 10.0
# A connection starts with a backlog, whose age shows only once live packets have come.
_SETTLING_S = 0.3
_MAX_LAG_S = 1.0
_MAX_QUEUED = 256
_SLICED = ("h264", "hevc")
_MIN_STEP_S = 0.002
_CLOSING_S = 0.5
_LOGIN = "the user or the password is wrong. Give both in the URL, as user:password@host."
_log = logging.getLogger(__name__)

OnPicture = Callable[[float, Callable[[], Pixels]], None]
"""Gets a picture's age in seconds, and its conversion, which may raise CorruptImageError."""


@dataclass(frozen=True)
class _Arrival:
    packet: "Packet[Any]"
    number: int
    clock: StreamClock
    due_s: float
    """When it would have come without delay."""
    parts: int = 1
    """How many packets were joined in it."""


class Stream:
    """Calls `on_picture` from a thread of its own. Silence for `timeout_s` makes it reconnect."""

    def __init__(self, url: str, on_picture: OnPicture, timeout_s: float = 5.0) -> None:
        self._on_picture, self._timeout_s = on_picture, timeout_s
        self._closed = threading.Event()
        self._fault = "connecting."
        self._taken_s = self._flowed_s = -math.inf
        self._thread = threading.Thread(target=self._run, name="stream", daemon=True)
        try:
            self._url = StreamUrl.of(url)
        except InputError as error:
            self.address, self._fault = "an unreadable URL", str(error)
        else:
            self.address = self._url.address
            self._thread.start()

    @property
    def fault(self) -> str:
        """Empty while pictures flow."""
        if not self._fault and time.monotonic() - self._flowed_s > self._timeout_s:
            return "no picture is decoded in time. Lower the resolution or the keyframe interval."
        return self._fault

    def close(self) -> None:
        """A read from a silent server can't be interrupted, so its thread may end a bit later."""
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(_CLOSING_S)

    def _run(self) -> None:
        with closing(LastingThread("decoding")) as decoder:
            self._reconnect(decoder)

    def _reconnect(self, decoder: LastingThread) -> None:
        import av

        failures = 0
        while not self._closed.is_set():
            flowed_s = self._flowed_s
            try:
                self._connect(decoder)
                self._fault = "the server ended the stream. Check that the URL is of live video."
            except (av.FFmpegError, TimeoutError) as error:
                self._fault = self._explained(error)
            except InputError as error:
                self._fault = str(error)
            except Exception as error:  # Its text may quote the URL.
                self._fault = f"reading it failed with {type(error).__name__}."
            failures = 0 if self._flowed_s > flowed_s else min(failures + 1, len(_BACKOFF_S) - 1)
            self._closed.wait(_LOGIN_BACKOFF_S if self._fault == _LOGIN else _BACKOFF_S[failures])

    def _connect(self, decoder: LastingThread) -> None:
        """Reads here and decodes on another thread, so that arrival times are the network's."""
        import av

        with av.open(self._url.secret, "r", options=_OPTIONS, timeout=self._timeout_s) as container:
            video = container.streams.best("video")
            if not isinstance(video, av.VideoStream) or video.codec_context is None:
                raise InputError("it has no video that FFmpeg knows. Set the camera to H.264.")
            if container.duration and container.format.name != "rtsp":
                raise InputError("it is a file and not live video. Download it, and replay it.")
            self._fault = "waiting for a keyframe. Set the camera to send one every second."
            queue: SimpleQueue[_Arrival | None] = SimpleQueue()
            decoding = decoder.submit(partial(self._decode, video, queue))
            try:
                for arrival in self._arrivals(container, video):
                    if self._closed.is_set() or decoding.done():
                        return
                    if queue.qsize() < _MAX_QUEUED:
                        queue.put(arrival)
            finally:
                queue.put(None)
                decoding.result()

    def _arrivals(self, container: "InputContainer", video: "VideoStream") -> Iterator[_Arrival]:
        """Each packet's pts is the stream's own time in microseconds, or else its arrival."""
        import av

        # Filling in times would hold packets back.
        container.flags &= ~av.container.Flags.gen_pts.value
        timed = not container.format.flags & av.format.Flags.no_timestamps.value
        unit_s, in_order = float(video.time_base), not video.codec_context.has_b_frames
        # FFmpeg's parser gives a frame up only when the next one begins to arrive.
        held = container.format.name == "rtsp" and video.codec_context.name in _SLICED
        clock, newest_s, late_s = StreamClock(), -math.inf, 0.0
        now_s = punctual_s = time.monotonic()
        for number, packet in enumerate(container.demux(video)):
            before_s, now_s = now_s, time.monotonic()
            if now_s - before_s >= self._timeout_s:  # What FFmpeg still held hides its timeout.
                raise TimeoutError
            if not timed or packet.pts is not None:
                own_s = (packet.pts or 0) * unit_s if timed else now_s
                packet.pts, packet.dts = round(own_s * 1e6), None
                if own_s < newest_s and in_order:
                    clock, newest_s = StreamClock(), own_s
                arrival_s, newest_s = before_s if held else now_s, max(newest_s, own_s)
                clock.add(own_s, arrival_s)
                late_s = arrival_s - clock.taken_s(newest_s)
            if late_s < _MAX_LAG_S:
                punctual_s = now_s
            if now_s - punctual_s > self._timeout_s:
                raise InputError(
                    "it comes more slowly than its timestamps run. Lower the camera's bit rate."
                )
            yield _Arrival(packet, number, clock, now_s - late_s)

    def _decode(self, video: "VideoStream", queue: "SimpleQueue[_Arrival | None]") -> None:
        decoder = VideoDecoder(video.codec_context, live=True)
        expected, settled_s = 0, time.monotonic() + _SETTLING_S
        arrivals = iter(queue.get, None)
        for arrival in _rejoined(arrivals) if video.codec_context.name in _SLICED else arrivals:
            if self._closed.is_set():
                return
            if time.monotonic() - arrival.due_s > _MAX_LAG_S:
                continue
            if arrival.number != expected:
                decoder.flush()
            expected = arrival.number + arrival.parts
            for frame in decoder.decode(arrival.packet):
                if frame.pts is not None and time.monotonic() > settled_s:
                    self._deliver(arrival.clock.taken_s(frame.pts / 1e6), partial(bgr_of, frame))

    def _deliver(self, taken_s: float, picture: Callable[[], Pixels]) -> None:
        if taken_s < self._taken_s + _MIN_STEP_S:
            return
        self._taken_s, self._flowed_s, self._fault = taken_s, time.monotonic(), ""
        try:
            self._on_picture(time.monotonic() - taken_s, picture)
        except Exception:
            _log.exception("%s: a picture could not be handed on.", self.address)

    def _explained(self, error: "FFmpegError | TimeoutError") -> str:
        """From the error's kind alone, since its text quotes the URL."""
        from av import error as kinds

        if isinstance(error, kinds.HTTPUnauthorizedError | kinds.HTTPForbiddenError):
            return _LOGIN
        if isinstance(error, kinds.HTTPNotFoundError):
            return "the server has no such path. Look it up in the camera's manual."
        if isinstance(error, ConnectionRefusedError):
            return "the connection was refused. Check the port, and that streaming is switched on."
        if isinstance(error, kinds.ExitError | TimeoutError):
            return (
                f"timeout after {self._timeout_s:g} s of silence. Check the camera and its cable."
            )
        if isinstance(error, kinds.InvalidDataError) or error.errno == errno.EINVAL:
            return "it sends no RTSP or HTTP video. Check the URL's scheme, port and path."
        if error.errno == errno.EIO and self.address.startswith(("rtsps:", "https:")):
            return (
                "no secure connection. Check the host's name, and that this machine trusts "
                "the camera's certificate."
            )
        if error.errno in (errno.EIO, errno.EHOSTUNREACH, errno.ENETUNREACH):
            return "the connection broke, or the host is unknown. Check its name and the network."
        return f"{error.strerror}. Check the URL and the camera."


def _rejoined(arrivals: Iterable[_Arrival]) -> Iterator[_Arrival]:
    """GStreamer repeats the parameter sets before each slice of a keyframe, and FFmpeg cuts there.

    Once that has been seen, each keyframe waits for the packet after it.
    """
    import av

    keyframe, waits = None, False
    for arrival in arrivals:
        packet = arrival.packet
        if keyframe and packet.is_keyframe and packet.pts == keyframe.packet.pts:
            if arrival.number == keyframe.number + keyframe.parts and keyframe.parts < _MAX_QUEUED:
                whole = av.Packet(bytes(keyframe.packet) + bytes(packet))
                whole.pts, whole.is_keyframe = packet.pts, True
                keyframe, waits = replace(keyframe, packet=whole, parts=keyframe.parts + 1), True
            continue
        if keyframe and waits:
            yield keyframe
        keyframe = arrival if packet.is_keyframe else None
        if not (keyframe and waits):
            yield arrival
