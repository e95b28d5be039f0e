"""A car and a site in network namespaces of their own, with a bad link and no multicast."""

import pickle
import select
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rclpy.serialization import serialize_message

from benchmarks.soak.lossy_link import ADDRESSES, LossyLink, NoNamespacesError
from reid_ros.core.report import Descriptors
from reid_ros.evaluation.score import score
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.results import ResultWriter
from reid_ros.ros.builder import report_to_message
from reid_ros.settings import Settings


@pytest.fixture
def link():
    try:
        link = LossyLink()
    except NoNamespacesError as error:
        pytest.skip(str(error))
    with link:
        yield link


def wire_form(report):
    """As large as with the shipped models, since a packet's loss takes its whole report along."""
    stamps = np.full(len(report.track_ids), report.stamp_ns)
    coarse, fine = (Descriptors.of("m", np.ones((len(stamps), n), "f"), stamps) for n in (128, 64))
    return serialize_message(report_to_message(replace(report, coarse=coarse, fine=fine), "map"))


def test_a_car_behind_a_bad_link_costs_little_accuracy(
    link, running, scene_reports, boxes_scene, tmp_path
):
    def on(machine, *arguments):
        return [*link.prefix(machine), sys.executable, *arguments]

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
                if bool(r.geometry.carrier) == (machine == "remote")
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
