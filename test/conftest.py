import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from reid_ros.ros.launcher import private_graph
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene

os.environ.update(private_graph(), ROS_PYTHON_CHECK_FIELDS="1")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real scenes and crops, which are not part of the project."""
    folder = os.environ.get("REID_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("REID_DATA doesn't name the real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def rendered_scene(tmp_path_factory):
    """Two fixed cameras and a moving one, ten images each."""
    folder = tmp_path_factory.mktemp("rendered")
    write_scene(Scenario(seed=5, fixed_cameras=2, seconds=2), folder)
    return folder


@pytest.fixture(scope="session")
def boxes_scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boxes")
    write_scene(Scenario(seed=6, seconds=12), folder, render=False)
    return folder


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def reid():
    """Runs the command as a user does."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "reid_ros", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=900, **options)

    return run
