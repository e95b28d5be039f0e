"""A car and a site in network namespaces of their own, with a bad link and no multicast."""

import fcntl
import heapq
import os
import pickle
import random
import select
import shutil
import struct
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rclpy.serialization import serialize_message

from reid_ros.core.report import Descriptors
from reid_ros.evaluation.score import score
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.results import ResultWriter
from reid_ros.ros.builder import report_to_message
from reid_ros.settings import Settings

ADDRESSES = {"site": "10.77.0.1", "car": "10.77.0.2"}
DELAY_S, JITTER_S, LOSS = 0.1, 0.03, 0.1
TUNSETIFF, TUN_WITHOUT_HEADER = 0x400454CA, 0x1001


class Link(threading.Thread):
    """Carries IP packets between two TUN devices, since not every kernel has netem."""

    def __init__(self, ends):
        super().__init__()
        self.ends, self.carried, self.dropped, self.open = ends, 0, 0, True

    def run(self):
        chance, flying = random.Random(0), []
        while self.open:
            wait_s = min(flying[0][0] - time.monotonic(), 0.1) if flying else 0.1
            for end in select.select(self.ends, [], [], max(wait_s, 0))[0]:
                packet, far_end = os.read(end, 65536), sum(self.ends) - end
                if chance.random() < LOSS:
                    self.dropped += 1
                else:
                    due_s = time.monotonic() + DELAY_S + chance.uniform(-JITTER_S, JITTER_S)
                    heapq.heappush(flying, (due_s, far_end, packet))
            while flying and flying[0][0] <= time.monotonic():
                os.write(*heapq.heappop(flying)[1:])
                self.carried += 1


def ip(words):
    subprocess.run(["ip", *words.split()], check=True, capture_output=True)


def namespace(machine):
    return f"reid{machine}{os.getpid()}"


@pytest.fixture
def link():
    if not (shutil.which("ip") and os.access("/dev/net/tun", os.W_OK)):
        pytest.skip("needs iproute2 and TUN devices")
    with ExitStack() as stack:
        ends = []
        for machine, address in ADDRESSES.items():
            name = namespace(machine)
            try:
                ip(f"netns add {name}")
            except subprocess.CalledProcessError:
                pytest.skip("may not make network namespaces")
            stack.callback(ip, f"netns delete {name}")
            ends.append(os.open("/dev/net/tun", os.O_RDWR))
            stack.callback(os.close, ends[-1])
            fcntl.ioctl(
                ends[-1], TUNSETIFF, struct.pack("16sH22x", name.encode(), TUN_WITHOUT_HEADER)
            )
            ip(f"link set {name} netns {name}")
            ip(f"-n {name} address add {address}/24 dev {name}")
            ip(f"-n {name} link set {name} multicast off up")
            ip(f"-n {name} link set lo up")
        link = Link(ends)
        link.start()
        yield link
        link.open = False
        link.join()


def on(machine, *arguments):
    """A Python command on that machine. The car has shared memory of its own."""
    own_memory = ["sh", "-c", 'mount -t tmpfs tmpfs /dev/shm && exec "$@"', "sh"] * (
        machine == "car"
    )
    return ["ip", "netns", "exec", namespace(machine), *own_memory, sys.executable, *arguments]


def wire_form(report):
    """As large as with the shipped models, since a packet's loss takes its whole report along."""
    stamps = np.full(len(report.track_ids), report.stamp_ns)
    coarse, fine = (Descriptors.of("m", np.ones((len(stamps), n), "f"), stamps) for n in (128, 64))
    return serialize_message(report_to_message(replace(report, coarse=coarse, fine=fine), "map"))


def test_a_car_behind_a_bad_link_costs_little_accuracy(
    link, running, scene_reports, boxes_scene, tmp_path
):
    start_ns = scene_reports[0].stamp_ns
    with ExitStack() as stack:
        launch = "-m", "reid_ros", "launch", "role:=fusion", "viewer:=false"
        peer = {"ROS_STATIC_PEERS": ADDRESSES["site"]}
        stack.enter_context(running(*on("site", *launch, f"out:={tmp_path}/live"), python=False))
        senders = []
        for machine in ADDRESSES:
            rows = [
                ((r.stamp_ns - start_ns) / 1e9, f"/reid/{r.camera}/detections", wire_form(r))
                for r in scene_reports
                if bool(r.geometry.carrier) == (machine == "car")
            ]
            (tmp_path / machine).write_bytes(pickle.dumps(rows))
            command = on(machine, Path(__file__).with_name("report_sender.py"), tmp_path / machine)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            senders.append(stack.enter_context(running(*command, python=False, env=peer, **pipes)))
        for sender in senders:
            assert select.select([sender.stdout], [], [], 180)[0], "fusion didn't find the sender"
        begin_s = time.monotonic() + 2
        for sender in senders:
            print(begin_s, file=sender.stdin, flush=True)
        for sender in senders:
            sender.wait(120)

    writer = ResultWriter(tmp_path / "replayed")
    for moment in Pipeline(Settings(), None).fuse((r.stamp_ns, r) for r in scene_reports):
        writer.write(moment)
    writer.close(complete=True, details={"counts": {}})
    live, replayed = (score(boxes_scene, tmp_path / name) for name in ("live", "replayed"))
    car = next(report.camera for report in scene_reports if report.geometry.carrier)
    rows = [(tmp_path / n / "detections.csv").read_text().count(car) for n in ("live", "replayed")]
    assert 0 < link.dropped < link.carried
    assert rows[0] > rows[1] / 2
    assert live["idf1"] >= replayed["idf1"] - 0.03
    assert live["list_idf1"] >= replayed["list_idf1"] - 0.03
