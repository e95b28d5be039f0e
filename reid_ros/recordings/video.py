"""Reads a video's pictures with their own times."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2

from reid_ros.core.arrays import Pixels
from reid_ros.core.limits import MAX_IMAGE_SIDE_PX
from reid_ros.errors import InputError

SUFFIXES = (
    *(".avi", ".flv", ".h264", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4"),
    *(".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"),
)
# A container's length is rounded, and may be that of its sound.
_SLACK_S = 1.0

# Both would print their own lines before our message.
os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


class Video:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        if not path.is_file():
            raise InputError(f"{path}: no such video.")
        self._path, self._warn = path, warn
        self._capture = capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        side = max(capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        if side > MAX_IMAGE_SIDE_PX:
            raise InputError(f"{path}: a side of {side:.0f} pixels is over {MAX_IMAGE_SIDE_PX}.")
        if not capture.grab():
            raise InputError(
                f"{path} can't be read as a video. It is damaged, was never closed, "
                "or has a codec that OpenCV lacks."
            )
        self.count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        """As the container states or implies it."""
        self._period_s = 1 / (capture.get(cv2.CAP_PROP_FPS) or 25)

    def pictures(self) -> Iterator[tuple[int, Pixels]]:
        """Each with its nanoseconds since the video's start. Only one is decoded at a time."""
        capture, time_s = self._capture, -self._period_s
        while (decoded := capture.retrieve())[0]:
            own_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1e3
            # A bare stream has no times, and a decoder's last pictures may have lost theirs.
            time_s = own_s if own_s > time_s else time_s + self._period_s
            yield round(time_s * 1e6) * 1000, decoded[1].astype("u1", copy=False)
            if not capture.grab():
                break
        capture.release()
        stated_s = self.count * self._period_s
        if time_s + self._period_s < 0.9 * stated_s - _SLACK_S:
            self._warn(f"{self._path} ends after {time_s:.1f} of its {stated_s:.1f} s.")
