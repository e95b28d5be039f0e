"""A decoded video frame to a BGR picture, for files, topics and streams alike."""

from typing import TYPE_CHECKING

import numpy as np

from reid_ros.cameras.decoding import CorruptImageError, check_size
from reid_ros.core.arrays import Pixels

if TYPE_CHECKING:
    from av import VideoFrame


def bgr_of(frame: "VideoFrame") -> Pixels:
    """By the frame's own colour matrix and range, or BT.601's video range if it states none."""
    import av

    check_size(frame.width, frame.height)
    try:
        whole = _deinterlaced(frame) if frame.interlaced_frame else frame
        return np.ascontiguousarray(whole.to_ndarray(format="bgr24", threads=1), np.uint8)
    except av.FFmpegError as error:
        raise CorruptImageError(
            f"{frame.format.name} video can't be converted to BGR ({error.strerror})"
        ) from None


def luma_of(frame: "VideoFrame") -> Pixels:
    """(height, width) samples of an 8-bit frame's first plane, unscaled."""
    plane = frame.planes[0]
    return np.frombuffer(bytes(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]


def _deinterlaced(frame: "VideoFrame") -> "VideoFrame":
    """At its first field's time. It uses no neighbouring frames, so it adds no delay."""
    from av.filter import Graph

    graph = Graph()
    graph.threads = 1
    source = graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base="1/1",
        colorspace=str(frame.colorspace),
        range=str(frame.color_range),
    )
    graph.link_nodes(source, graph.add("yadif"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()
