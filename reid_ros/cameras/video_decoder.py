"""Video packets to frames, leaving out those that would be grey or smeared."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from reid_ros.cameras.nal_units import FrameNumbers, is_annex_b
from reid_ros.core.limits import MAX_IMAGE_SIDE_PX

if TYPE_CHECKING:
    from av import Packet, VideoCodecContext, VideoFrame


class VideoDecoder:
    """It starts at a keyframe, and waits for the next one after a loss or damage."""

    def __init__(self, codec: "VideoCodecContext", live: bool) -> None:
        self.damage = ""
        """What was wrong with the last packet, if anything."""
        self.waiting = True
        """For a keyframe."""
        self._codec = codec
        codec.options = {"max_pixels": str(MAX_IMAGE_SIDE_PX**2)}
        if codec.name == "hevc":  # Else it drops what follows a missing frame without a sign.
            codec.options["flags"] = "output_corrupt"
        # Each frame thread delays by a frame, and slice threads hide damage.
        codec.thread_type, codec.thread_count = "FRAME", 1 if live else 0
        self._smeared = False
        self._numbers = FrameNumbers()
        self._skips(codec.extradata or b"")

    def decode(self, packet: "Packet[Any]") -> list["VideoFrame"]:
        import av

        self.damage, frames = "", []
        if not packet.size:
            return []
        data = bytes(packet) if self._codec.name == "h264" else b""
        if self._skips(data) and not self.waiting:
            self.damage = "a frame is missing"
            frames = self.flush()
        if self._smeared and packet.is_keyframe:
            frames += self.flush()
        if self.waiting:
            if not packet.is_keyframe:
                return frames
            self.waiting = False
        try:
            return frames + self._intact(self._codec.decode(packet))
        except av.FFmpegError as error:
            self.damage = error.strerror or "it can't be decoded"
            self._restart()
            return frames

    def flush(self) -> list["VideoFrame"]:
        """The frames that it still holds. Call it at the end, and where packets were lost."""
        import av

        frames = []
        if not self.waiting:
            with suppress(av.FFmpegError):
                frames = self._intact(self._codec.decode(None))
            self._restart()
        return frames

    def _skips(self, data: bytes) -> bool:
        return self._codec.name == "h264" and is_annex_b(data) and self._numbers.skips(data)

    def _intact(self, frames: list["VideoFrame"]) -> list["VideoFrame"]:
        intact = []
        for frame in frames:
            if frame.is_corrupt and not self._smeared:
                self.damage = "a frame is damaged or missing"
            self._smeared = frame.is_corrupt or (self._smeared and not frame.key_frame)
            if not self._smeared:
                intact.append(frame)
        return intact

    def _restart(self) -> None:
        self._codec.flush_buffers()
        self.waiting, self._smeared = True, False
