"""Runs a launch plan as child processes, where `ros2 launch` is missing."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from reid_ros.ros.launch_plan import PlannedNode

_STOP_WITHIN_S = 15


def private_graph() -> dict[str, str]:
    """The environment for nodes that must neither see nor disturb a real system."""
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "ROS_DOMAIN_ID": str(random.SystemRandom().randrange(40, 101)),
    }


def run_nodes(nodes: list[PlannedNode], environment: dict[str, str] | None = None) -> int:
    """Until one of them ends, or this process is told to. Returns the exit status."""
    children: list[subprocess.Popen[bytes]] = []
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory() as folder:
        try:
            for node in nodes:
                parameters = Path(folder, f"{node.executable}.yaml")
                content = {"/**": {"ros__parameters": node.parameters}}
                parameters.write_text(yaml.safe_dump(content, allow_unicode=True))
                # -P keeps a folder named `training` or `launch` here from shadowing a package.
                command = [sys.executable, "-P", "-m", f"reid_ros.ros.{node.executable}"]
                command += ["--ros-args", "-r", f"__ns:={node.namespace}"]
                command += ["--params-file", str(parameters)]
                children.append(subprocess.Popen(command, env=os.environ | (environment or {})))
            while not (ended := [child for child in children if child.poll() is not None]):
                time.sleep(0.1)
            status = ended[0].returncode
            return status if status >= 0 else 128 - status
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
        finally:
            _stop(children)
            signal.signal(signal.SIGTERM, previous)


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_STOP_WITHIN_S)
        child.kill()
        child.wait()
