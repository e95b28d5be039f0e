"""Runs a launch plan as child processes, where `ros2 launch` is missing."""

import ctypes
import logging
import math
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from reid_ros.ros.launch_plan import PlannedNode

_STOP_WITHIN_S = 15
_PR_SET_PDEATHSIG = 1
_log = logging.getLogger(__name__)


class Terminated(SystemExit):
    """SIGTERM came, and the nodes have been stopped."""


def private_graph() -> dict[str, str]:
    """The environment for nodes that must neither see nor disturb a real system."""
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "ROS_DOMAIN_ID": str(random.SystemRandom().randrange(40, 101)),
    }


@dataclass
class _Child:
    node: PlannedNode
    command: list[str]
    process: subprocess.Popen[bytes] | None = None
    due_s: float = 0.0
    restarted: int = 0


def run_nodes(nodes: list[PlannedNode], environment: dict[str, str] | None = None) -> int:
    """Until the plan says to stop, or this process is told to. Returns the exit status."""
    previous = signal.signal(signal.SIGTERM, _terminate)
    with TemporaryDirectory() as folder:
        children = [_Child(node, _command(node, Path(folder))) for node in nodes]
        try:
            while (status := _tend(children, os.environ | (environment or {}))) is None:
                time.sleep(0.1)
            return status if status >= 0 else 128 - status
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            _stop([child.process for child in children if child.process])
            signal.signal(signal.SIGTERM, previous)


def _terminate(number: int, _: object) -> None:
    raise Terminated(128 + number)


def _end_with_parent() -> None:
    """Has the kernel stop this process when its parent dies, as by SIGKILL."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _command(node: PlannedNode, folder: Path) -> list[str]:
    parameters = folder / f"{node.executable}.yaml"
    content = {"/**": {"ros__parameters": node.parameters}}
    parameters.write_text(yaml.safe_dump(content, allow_unicode=True))
    # -P keeps a folder named `training` or `launch` here from shadowing a package.
    ours = [sys.executable, "-P", "-m", f"reid_ros.ros.{node.executable}"]
    command = ours if node.package == "reid_ros" else [node.executable]
    command += [*node.arguments, "--ros-args", "--params-file", str(parameters)]
    for old, new in (("__ns", node.namespace), ("__node", node.name), *node.remappings):
        command += ["-r", f"{old}:={new}"]
    return command


def _tend(children: list[_Child], environment: dict[str, str]) -> int | None:
    """Starts those that are due. Returns the status of one whose end stops them all."""
    for child in children:
        if child.process is None:
            if time.monotonic() >= child.due_s:
                child.process = subprocess.Popen(
                    child.command, env=environment, preexec_fn=_end_with_parent
                )
        elif (status := child.process.poll()) is not None:
            step = child.node.after_exit(status, child.restarted)
            if step == "stop":
                return status
            child.process, child.due_s = None, math.inf
            if step == "restart":
                _log.warning("%s ended with status %d. Restarting it.", child.node.name, status)
                child.due_s = time.monotonic() + child.node.restart_after_s
                child.restarted += 1
    return None


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_STOP_WITHIN_S)
        if child.poll() is None:
            _log.warning("A node didn't stop in %d s, and was killed.", _STOP_WITHIN_S)
            child.kill()
        child.wait()
