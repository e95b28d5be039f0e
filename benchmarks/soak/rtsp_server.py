"""Stands for a network camera: an RTSP server on loopback, in a process that can be killed.

The system's Python runs this file, since only it has GStreamer. So it imports nothing of ours.
"""

import importlib
import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

_USER, _HOST, _PATH = "viewer", "127.0.0.1", "/camera"
_COMMAND = ("/usr/bin/python3", "-I", __file__)
_CAPS = "video/x-h264,stream-format=byte-stream,alignment=au"


class RtspServer:
    """Loops an H.264 file in real time, from its start for each client.

    With `began_s`, every client sees what it would if the loop had run since that wall time.
    """

    def __init__(self, video_file: Path, password: str, began_s: float | None = None) -> None:
        self._video_file, self._password = video_file, password
        self._schedule = [] if began_s is None else [str(began_s)]
        self._port = 0
        self._process: subprocess.Popen[str] | None = None
        self.start()

    @staticmethod
    def is_installed() -> bool:
        return Path(_COMMAND[0]).exists() and (
            subprocess.run(_COMMAND, env=_environment(), capture_output=True).returncode == 0
        )

    @property
    def url(self) -> str:
        return f"rtsp://{_USER}:{quote(self._password, safe='')}@{_HOST}:{self._port}{_PATH}"

    def start(self) -> None:
        """Returns once it listens. It keeps the port that it got the first time."""
        if self._process:
            return
        self._process = process = subprocess.Popen(
            [*_COMMAND, str(self._video_file), str(self._port), *self._schedule],
            env=_environment() | {"RTSP_PASSWORD": self._password},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert process.stdout
        if (port := int(process.stdout.readline() or 0)) <= 0:
            self.kill()
            raise RuntimeError(f"the RTSP server for {self._video_file} did not start.")
        self._port = port

    def freeze(self) -> None:
        """Its connections stay open and go silent, as when a cable is pulled."""
        assert self._process
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        assert self._process
        self._process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


def _environment() -> dict[str, str]:
    """The ROS wheels' libraries would shadow the system's."""
    return {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}


def _gstreamer() -> list[Any]:
    names = {"GLib": "2.0", "Gst": "1.0", "GstRtsp": "1.0", "GstRtspServer": "1.0"}
    importlib.import_module("gi").require_versions(names)
    modules = [importlib.import_module(f"gi.repository.{name}") for name in names]
    gst = modules[1]
    gst.init(None)
    for element in ("appsrc", "h264parse", "parsebin", "rtph264pay"):
        if not gst.ElementFactory.find(element):
            sys.exit(f"GStreamer lacks {element}. Install its base, good and bad plugins.")
    return modules


def _frames(gst: Any, video_file: str) -> list[Any]:
    """Every keyframe has the parameter sets, since a client may start at any."""
    pipeline = gst.parse_launch(
        "filesrc name=file ! parsebin ! h264parse config-interval=-1 ! "
        f"{_CAPS} ! appsink name=sink sync=false"
    )
    pipeline.get_by_name("file").set_property("location", video_file)
    pipeline.set_state(gst.State.PLAYING)
    sink, frames = pipeline.get_by_name("sink"), []
    while sample := sink.emit("try-pull-sample", 10 * gst.SECOND):
        frames.append(sample.get_buffer().copy_deep())
    pipeline.set_state(gst.State.NULL)
    return frames or sys.exit(f"{video_file} holds no H.264 video.")


def _loop(gst: Any, frames: list[Any], source: Any, began_s: float | None) -> None:
    period_ns, numbers, first = frames[0].duration, itertools.count(), 0
    if began_s is not None:
        first = int((time.time() - began_s) * 1e9 / period_ns) + 1
        while frames[first % len(frames)].has_flags(gst.BufferFlags.DELTA_UNIT):
            first += 1

    def push(*_: object) -> None:
        number = next(numbers)
        if began_s is not None:
            time.sleep(max(began_s + (first + number) * period_ns / 1e9 - time.time(), 0))
        frame = frames[(first + number) % len(frames)].copy_deep()
        timed = gst.CLOCK_TIME_NONE not in (frame.pts, frame.dts)
        reordering_ns = frame.pts - frame.dts if timed else 0
        frame.dts, frame.pts = number * period_ns, number * period_ns + reordering_ns
        source.emit("push-buffer", frame)

    source.connect("need-data", push)


def _serve(video_file: str, port: str, began: str = "") -> None:
    glib, gst, rtsp, rtsp_server = _gstreamer()
    frames, began_s = _frames(gst, video_file), float(began) if began else None
    factory = rtsp_server.RTSPMediaFactory(protocols=rtsp.RTSPLowerTrans.TCP)
    factory.set_launch(
        f"( appsrc name=source format=time caps={_CAPS} ! rtph264pay name=pay0 config-interval=-1 )"
    )
    factory.connect(
        "media-configure",
        lambda _, media: _loop(gst, frames, media.get_element().get_by_name("source"), began_s),
    )
    rights = "viewer, media.factory.access=true, media.factory.construct=true"
    factory.add_role_from_structure(gst.Structure.new_from_string(rights))
    token, auth = rtsp_server.RTSPToken(), rtsp_server.RTSPAuth()
    token.set_string("media.factory.role", "viewer")
    auth.set_supported_methods(rtsp.RTSPAuthMethod.DIGEST)
    auth.add_digest(_USER, os.environ["RTSP_PASSWORD"], token)
    server = rtsp_server.RTSPServer(address=_HOST, service=port)
    server.set_auth(auth)
    server.get_mount_points().add_factory(_PATH, factory)
    print(server.get_bound_port() if server.attach(None) else 0, flush=True)
    threading.Thread(target=glib.MainLoop().run, daemon=True).start()
    sys.stdin.read()  # It ends with its parent.
    os._exit(0)


if __name__ == "__main__":
    _serve(*sys.argv[1:]) if sys.argv[1:] else _gstreamer()
