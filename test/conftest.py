import os
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from reid_ros.recordings.bag import Bag
from reid_ros.recordings.mcap_writer import McapWriter
from reid_ros.ros.launcher import private_graph
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene

os.environ.update(private_graph(), ROS_PYTHON_CHECK_FIELDS="1")
if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    # Apart from the other workers', and from any that the demo may draw.
    number = int(os.environ["PYTEST_XDIST_TESTRUNUID"], 16) + int(worker.removeprefix("gw"))
    os.environ["ROS_DOMAIN_ID"] = str(215 + number % 18)


def pytest_configure(config):
    if config.getoption("numprocesses", None):
        # OpenMP's threads spin while they wait, and so starve each other on shared cores.
        os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_modifyitems(config, items):
    """Files that take a second or so come last, so that the workers end together."""
    quick = {config.rootpath / "test" / name for name in ("drawing", "recordings", "simulation")}
    items.sort(key=lambda item: not quick.isdisjoint(item.path.parents))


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
def rewrite(rendered_scene, tmp_path_factory):
    """The rendered scene's bag, with the topics and messages that `change` gives for each."""

    def write(change):
        bag, path = Bag(rendered_scene / "bag"), tmp_path_factory.mktemp("rewritten") / "bag"
        with closing(McapWriter(path)) as writer:
            for topic, arrival_ns, message in bag.messages(bag.types):
                for new_topic, new_message in change(topic, message):
                    writer.write(new_topic, arrival_ns, new_message)
        return path

    return write


@pytest.fixture(scope="session")
def h264_encoder():
    """Makes a function that turns each picture into its packet. Every third is a keyframe."""

    def new():
        encoder = av.CodecContext.create("libx264", "w")
        encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 5)
        settings = "keyint=3:scenecut=0:qp=16"
        encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "x264-params": settings}

        def encode(picture):
            if not encoder.is_open:
                encoder.height, encoder.width = picture.shape[:2]
            [packet] = encoder.encode(av.VideoFrame.from_ndarray(picture, "bgr24"))
            return bytes(packet)

        return encode

    return new


@pytest.fixture(scope="session")
def h264_bag(rewrite, h264_encoder):
    """Its recording began after each camera's first keyframe, so seven of ten images are whole."""
    encoders = {}

    def change(topic, message):
        if not topic.endswith("/compressed"):
            return [(topic, message)]
        began, encode = topic in encoders, encoders.setdefault(topic, h264_encoder())
        packet = np.frombuffer(encode(cv2.imdecode(message.data, cv2.IMREAD_COLOR)), np.uint8)
        return [(topic, replace(message, format="h264", data=packet))] * began

    return rewrite(change)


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
