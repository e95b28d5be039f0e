"""The processes under test: the cameras, and `reid launch` on the site and on one pole."""

import os
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

import av
import yaml

from benchmarks.soak.loop import Loop
from benchmarks.soak.lossy_link import ADDRESSES, LossyLink
from benchmarks.soak.rtsp_server import RtspServer
from reid_ros.recordings.bag import Bag

_NODES = {
    "perception": ("site launch", "perception_node"),
    "fusion": ("site launch", "fusion_node"),
    "viewer": ("site launch", "viewer_node"),
    "pole_perception": ("pole launch", "perception_node"),
}
NODES = tuple(_NODES)
_PYTHON = (sys.executable, "-m")


class System:
    """The first camera speaks RTSP. The last has its own perception node, behind the link.

    This process must be on the link's site. It keeps its files in `folder`.
    """

    def __init__(
        self, scene: Path, models: Path | None, loop: Loop, link: LossyLink, folder: Path
    ) -> None:
        bag, self.cameras = scene / "bag", list(loop.stamps_ns)
        self.streamed, *driven = self.cameras
        self.remote = driven[-1]
        _encode(bag, self.streamed, loop.rate_hz, folder / "stream.mp4")
        first_s = loop.wall_ns(int(loop.stamps_ns[self.streamed][0]), 0) / 1e9
        self._server = RtspServer(folder / "stream.mp4", secrets.token_hex(8), first_s)
        site = yaml.safe_load((scene / "cameras.yaml").read_text())
        site["cameras"][self.streamed]["url"] = self._server.url
        (folder / "cameras.yaml").write_text(yaml.safe_dump(site))

        launch = [*_PYTHON, "reid_ros", "launch", f"models:={models or ''}"]
        launch.append(f"cameras:={folder}/cameras.yaml")
        pole = ["env", f"ROS_STATIC_PEERS={ADDRESSES['site']}", *link.prefix("remote")]
        local = ",".join(f"/{name}/*" for name in self.cameras[:-1])
        self._commands = {
            "site launch": [*launch, f"topics:={local}"],
            "pole launch": [*pole, *launch, "role:=perception", f"topics:=/{self.remote}/*"],
        }
        for name in driven:
            driver = [*_PYTHON, "benchmarks.soak.camera", str(bag), name]
            self._commands[name] = pole * (name == self.remote) + driver
        self._running = {name: subprocess.Popen(line) for name, line in self._commands.items()}
        self._due_s: dict[str, float] = {}

    def kill(self, name: str, down_s: float) -> None:
        """A node is its launch's to restart. A camera comes back after `down_s`."""
        if name in NODES:
            if pid := self.node_pids().get(name):
                os.kill(pid, signal.SIGKILL)
            return
        if name == self.streamed:
            self._server.kill()
        elif process := self._running.pop(name, None):
            process.kill()
            process.wait()
        self._due_s.setdefault(name, time.monotonic() + down_s)

    def revive(self) -> None:
        for name, due_s in list(self._due_s.items()):
            if time.monotonic() >= due_s:
                if name == self.streamed:
                    self._server.start()
                else:
                    self._running[name] = subprocess.Popen(self._commands[name])
                del self._due_s[name]
        for name, process in self._running.items():
            if process.poll() is not None:
                raise SystemExit(f"{name} ended by itself, with status {process.returncode}.")

    def node_pids(self) -> dict[str, int]:
        found = {}
        for name, (launch, executable) in _NODES.items():
            pid = self._running[launch].pid
            for child in map(int, _proc(pid, f"task/{pid}/children").split()):
                if executable in _proc(child, "cmdline"):
                    found[name] = child
        return found

    def stop(self) -> None:
        for process in self._running.values():
            process.terminate()
        for process in self._running.values():
            process.wait()
        self._server.kill()


def _encode(bag: Path, camera: str, rate_hz: int, path: Path) -> None:
    """With a keyframe every second, as a network camera sends them."""
    with av.open(path, "w") as container:
        options = {"g": str(rate_hz), "bf": "0", "crf": "20", "preset": "veryfast"}
        video = container.add_stream("libx264", rate_hz, options)
        assert isinstance(video, av.VideoStream)
        for frame in Bag(bag).frames():
            if frame.camera == camera:
                picture = frame.picture()
                if not video.codec_context.is_open:
                    video.codec_context.height, video.codec_context.width = picture.shape[:2]
                container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        container.mux(video.encode())


def resident_mb(pid: int) -> float:
    pages = _proc(pid, "statm").split() or ["0", "0"]
    return int(pages[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _proc(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""
