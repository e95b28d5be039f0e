"""apt's `ros2` runs the launch file in the system's Python, which has none of our requirements."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from reid_ros.ros.interface import ARGUMENTS

ROOT = Path(__file__).parents[2]
ROS_PACKAGES = {"ament_index_python", "launch", "launch_ros"}


def is_from_ros(statement):
    return isinstance(statement, ast.ImportFrom) and statement.module.split(".")[0] in ROS_PACKAGES


def test_the_launch_file_loads_in_a_python_that_has_only_the_standard_library():
    path = ROOT / "launch/intersection.launch.py"
    module = ast.parse(path.read_text())
    # PyPI has no `launch`, so ROS's imports are left out. test_nodes.py runs it where it exists.
    module.body = [statement for statement in module.body if not is_from_ros(statement)]
    imports = [each for each in ast.walk(module) if isinstance(each, ast.Import | ast.ImportFrom)]
    assert all(each in module.body for each in imports)
    code = f"from __future__ import annotations\n__file__ = {str(path)!r}\n{ast.unparse(module)}"
    bare = [sys.executable, "-I", "-S", "-c", f"{code}\nprint(*ARGUMENTS)"]
    assert subprocess.check_output(bare, text=True).split() == list(ARGUMENTS)


def planner(**given):
    command = [Path(sys.prefix, "lib/reid_ros/launch_plan"), json.dumps(given)]
    return subprocess.run(command, env={"PATH": os.defpath}, capture_output=True, text=True)


def test_the_plan_is_made_in_the_venv_though_that_is_not_active():
    nodes = json.loads(planner(role="fusion", models="large").stdout.splitlines()[-1])
    assert [node["executable"] for node in nodes] == ["fusion_node", "viewer_node"]
    assert Path(nodes[0]["parameters"]["models"], "manifest.json").is_file()


def test_bad_input_reaches_the_launch_file_as_one_message_and_a_status():
    refused = planner(role="fuson")
    assert refused.returncode == 2
    assert refused.stderr == "reid: unknown role 'fuson'. Did you mean 'fusion'?\n"


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")
def test_a_build_on_humble_stops_at_once_and_names_jazzy(tmp_path):
    build = subprocess.run(
        ["cmake", f"-S{ROOT}", f"-B{tmp_path}"],
        env=os.environ | {"ROS_DISTRO": "humble"},
        capture_output=True,
        text=True,
    )
    assert build.returncode
    assert "needs ROS 2 Jazzy" in build.stderr
