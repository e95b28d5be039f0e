"""The live nodes on a played bag: drops, delay, memory and accuracy, at rising rates."""

import struct
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.serialization import deserialize_message

from benchmarks.speed.commands import command
from benchmarks.speed.inputs import Inputs
from reid_ros.cameras.message_fields import stamp_ns
from reid_ros.evaluation.score import score
from reid_ros.recordings.bag import Bag
from reid_ros.ros.graph import message_class
from reid_ros.ros.interface import LIST, REPORT

_RATES = (1, 2, 4, 6)
_NODES = ("perception", "fusion", "viewer")


class _Probe(Node):  # type: ignore[misc]
    """Keeps messages as bytes, with the times that DDS noted, so that it costs the nodes little."""

    def __init__(self, bag: Bag) -> None:
        super().__init__("probe", namespace="reid")
        self.sent_ns: dict[tuple[str, int], int] = {}
        self.reports = 0
        self._lists: list[tuple[int, bytes]] = []
        for camera, topic in bag.cameras.items():
            self._listen(bag.types[topic], topic, partial(self._on_image, camera))
            self._listen(REPORT.kind, REPORT.of(camera), self._on_report)
        self._listen(LIST.kind, LIST.name, self._on_list)

    def delays_ms(self) -> list[float]:
        """From each list's last image being sent to the list being received."""
        delays = []
        for received_ns, content in self._lists:
            vehicles = deserialize_message(content, message_class(LIST.kind)).vehicles
            images = {(o.camera, stamp_ns(o.stamp)) for v in vehicles for o in v.observations}
            if sent_ns := [self.sent_ns[image] for image in images & self.sent_ns.keys()]:
                delays.append((received_ns - max(sent_ns)) / 1e6)
        return delays

    def _listen(self, kind: str, topic: str, take: Any) -> None:
        self.create_subscription(
            message_class(kind), topic, lambda content, info: take(content, info), 1000, raw=True
        )

    def _on_image(self, camera: str, content: bytes, info: dict[str, Any]) -> None:
        seconds, nanoseconds = struct.unpack_from("<iI", content, 4)
        self.sent_ns[camera, seconds * 10**9 + nanoseconds] = info["source_timestamp"]

    def _on_report(self, *_: object) -> None:
        self.reports += 1

    def _on_list(self, content: bytes, info: dict[str, Any]) -> None:
        self._lists.append((info["received_timestamp"], content))


def time_nodes(inputs: Inputs, models: Path) -> None:
    print("| models | images | rate | dropped | delay | idf1 | list_idf1 | memory | CPU |")
    print("| --- " * 9 + "|")
    rclpy.init()
    for rate in _RATES:
        _play(inputs, None, rate)
    _play(inputs, models, 1)
    rclpy.shutdown()
    print()


def _play(inputs: Inputs, models: Path | None, rate: float) -> None:
    bag, name = Bag(inputs.bags["large"]), "adapted" if models else "default"
    out, probe = inputs.work / f"live_{name}_{rate}", _Probe(bag)
    executor = SingleThreadedExecutor()
    executor.add_node(probe)
    given = (
        f"bag:={inputs.bags['large']}",
        f"models:={models or ''}",
        f"rate:={rate}",
        f"out:={out}",
    )
    peak_gb, cpu_s = 0.0, dict[str, float]()
    quiet = subprocess.DEVNULL
    with psutil.Popen(command("launch", *given), stdout=quiet, stderr=quiet) as launch:

        def sample() -> None:
            nonlocal peak_gb
            with suppress(psutil.Error):
                nodes = {
                    n: c
                    for c in launch.children()
                    for n in _NODES
                    if f"{n}_node" in str(c.cmdline())
                }
                peak_gb = max(peak_gb, sum(c.memory_info().rss for c in nodes.values()) / 2**30)
                cpu_s.update({n: sum(c.cpu_times()[:2]) for n, c in nodes.items()})

        probe.create_timer(0.5, sample)
        while launch.poll() is None:
            executor.spin_once(0.2)
    median, p95 = np.percentile(probe.delays_ms(), (50, 95))
    figures = score(inputs.scene, out)
    print(
        f"| {name} | {bag.image_count} | {rate} | {bag.image_count - probe.reports} | "
        f"{median:.0f} ms, {p95:.0f} ms | {figures['idf1']:.3f} | "
        f"{figures['list_idf1']:.3f} | {peak_gb:.2f} GB | "
        f"{', '.join(f'{node} {seconds:.1f} s' for node, seconds in cpu_s.items())} |",
        flush=True,
    )
    probe.destroy_node()
