"""The processes under test: a looping player, a driver for each camera, and `reid launch`."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from reid_ros.recordings.bag import Bag

NODES = ("perception", "fusion", "viewer")
_PYTHON = (sys.executable, "-m")


class System:
    def __init__(self, bag: Path, models: Path | None) -> None:
        recording = Bag(bag)
        self.cameras = list(recording.cameras)
        topics = list(recording.cameras.values())
        player = [*_PYTHON, "reid_ros.ros.player_node", "--ros-args", "-p", "loop:=true"]
        player += ["-p", f"bag:={bag}", *(f for t in topics for f in ("-r", f"{t}:=/bag{t}"))]
        launch = ["launch", f"models:={models or ''}", "use_sim_time:=true"]
        self._commands = {
            "launch": [*_PYTHON, "reid_ros", *launch, f"topics:={','.join(topics)}"],
            "player": player,
        } | {
            name: [
                *_PYTHON,
                "benchmarks.soak.camera",
                f"/bag{topic}",
                topic,
                recording.types[topic],
            ]
            for name, topic in recording.cameras.items()
        }
        self._running = {name: subprocess.Popen(line) for name, line in self._commands.items()}
        self._due_s: dict[str, float] = {}

    def kill(self, name: str, down_s: float) -> None:
        """A node is the launch's to restart. Anything else comes back after `down_s`."""
        if name in NODES and (pid := self.node_pids().get(name)):
            os.kill(pid, signal.SIGKILL)
        elif process := self._running.pop(name, None):
            process.kill()
            process.wait()
            self._due_s[name] = time.monotonic() + down_s

    def revive(self) -> None:
        for name, due_s in list(self._due_s.items()):
            if time.monotonic() >= due_s:
                self._running[name] = subprocess.Popen(self._commands[name])
                del self._due_s[name]
        for name, process in self._running.items():
            if process.poll() is not None:
                raise SystemExit(f"{name} ended by itself, with status {process.returncode}.")

    def node_pids(self) -> dict[str, int]:
        pid = self._running["launch"].pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return {
            name: int(child)
            for child in children
            for name in NODES
            if f"{name}_node" in _proc(int(child), "cmdline")
        }

    def stop(self) -> None:
        for process in self._running.values():
            process.terminate()
        for process in self._running.values():
            process.wait()


def resident_mb(pid: int) -> float:
    pages = _proc(pid, "statm").split() or ["0", "0"]
    return int(pages[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _proc(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""
