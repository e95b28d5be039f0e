"""python -m benchmarks.soak SCENE [--models DIR] [--minutes 30]. Exits with 1 if it fails.

One camera speaks RTSP, and one pole is behind a lossy link, so it needs GStreamer and root.
One undisturbed loop is scored at each end. In between, cameras are killed throughout. Nodes are
killed in the first half only, so that a leak has the second half to show in.
"""

import json
import os
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rclpy
import typer
from rclpy.executors import SingleThreadedExecutor

from benchmarks.soak.loop import Loop
from benchmarks.soak.lossy_link import LossyLink, NoNamespacesError
from benchmarks.soak.rtsp_server import RtspServer
from benchmarks.soak.system import NODES, System, resident_mb
from benchmarks.soak.watcher import MAX_GAP_S, Watcher
from reid_ros.evaluation.score import score
from reid_ros.recordings.results import ResultWriter
from reid_ros.ros.launcher import private_graph

_MAX_GROWTH, _MAX_IDF1_LOSS = 0.05, 0.02
_SCORES = ("idf1", "list_idf1", "merge_precision", "merge_recall", "box_recall")
_RECOVERY_S = 15.0
_PATIENCE_S = 600.0


class Soak:
    def __init__(self, scene: Path, system: System, loop: Loop) -> None:
        self._scene, self._system, self.watcher = scene, system, Watcher(loop)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.watcher)
        self.kills: Counter[str] = Counter()
        self._memory = defaultdict[str, dict[int, list[float]]](dict)
        self._sampled_s = 0.0

    def scored_loop(self) -> dict[str, Any]:
        """The next whole loop that starts with every camera live."""
        self._run(lambda: self.watcher.live_cameras == len(self._system.cameras))
        goal = self.watcher.round + 2
        self._run(lambda: self.watcher.round >= goal)
        with TemporaryDirectory() as folder:
            writer = ResultWriter(Path(folder))
            for moment in self.watcher.last_round:
                writer.write(moment)
            writer.close(complete=True, details={"counts": {}})
            figures = score(self._scene, Path(folder))
        seen = [(moment.cameras, moment.observations) for moment in self.watcher.last_round]
        images = {
            (names[camera], stamp_ns)
            for names, rows in seen
            for camera, stamp_ns in zip(rows.cameras, rows.stamps_ns, strict=True)
        }
        listed = Counter(camera for camera, _ in sorted(images))
        return {name: figures.get(name) for name in _SCORES} | {"images_listed": listed}

    def disturb(self, seconds: float, chance: random.Random) -> None:
        start_s = time.monotonic()
        while (passed_s := time.monotonic() - start_s) < seconds - _RECOVERY_S:
            others = NODES if passed_s < seconds / 2 else ()
            victim = chance.choice([*self._system.cameras, *others])
            self._system.kill(victim, down_s=chance.uniform(0, 8))
            self.kills[victim] += 1
            self.watcher.get_logger().info(f"Killed {victim}.")
            self._sleep(chance.uniform(3, 20))
        self._sleep(_RECOVERY_S)

    def memory(self) -> dict[str, dict[str, float]]:
        """Of each node's last process: the medians of the second and the last fifth of its life."""
        found = {}
        for name, lives in self._memory.items():
            *_, samples = lives.values()
            fifth = max(len(samples) // 5, 1)
            found[name] = {
                "minutes": round(len(samples) / 60, 1),
                "early_mb": round(statistics.median(samples[: 2 * fifth][-fifth:])),
                "late_mb": round(statistics.median(samples[-fifth:])),
                "peak_mb": round(max(map(max, lives.values()))),
                "processes": len(lives),
            }
        return found

    def _sleep(self, seconds: float) -> None:
        end_s = time.monotonic() + seconds
        self._run(lambda: time.monotonic() >= end_s)

    def _run(self, done: Callable[[], bool]) -> None:
        end_s = time.monotonic() + _PATIENCE_S
        while not done():
            self._executor.spin_once(0.2)
            if (now_s := time.monotonic()) > end_s:
                raise SystemExit("The list has stopped, or lacks a camera for good.")
            if now_s - self._sampled_s >= 1:
                self._sampled_s = now_s
                self._system.revive()
                for name, pid in self._system.node_pids().items():
                    self._memory[name].setdefault(pid, []).append(resident_mb(pid))


def failures(figures: dict[str, Any]) -> list[str]:
    first, last, memory = figures["first_loop"], figures["last_loop"], figures["memory"]
    checks = {
        "a gap in the list": figures["longest_gap_s"] <= MAX_GAP_S,
        "an id was reused": not figures["reused_ids"],
        "the last loop is less accurate": last["idf1"] >= first["idf1"] - _MAX_IDF1_LOSS,
    }
    for name, node in memory.items():
        checks[f"{name} grows"] = node["late_mb"] <= (1 + _MAX_GROWTH) * node["early_mb"]
        checks[f"{name} crashed"] = node["processes"] <= 1 + figures["kills"].get(name, 0)
    return [failure for failure, passed in checks.items() if not passed]


def main(scene: Path, models: Path | None = None, minutes: float = 30.0, seed: int = 0) -> None:
    os.environ.update(private_graph())
    loop = Loop(scene / "bag")
    if len(loop.stamps_ns) < 2 or (scene / "poses.csv").exists():
        raise SystemExit("The soak needs a scene of two or more fixed cameras.")
    if not RtspServer.is_installed():
        raise SystemExit("The soak needs GStreamer's RTSP server.")
    with ExitStack() as stack:
        try:
            link = stack.enter_context(LossyLink())
        except NoNamespacesError as error:
            raise SystemExit(f"The soak {error}.") from None
        link.enter("site")
        rclpy.init()
        system = System(scene, models, loop, link, Path(stack.enter_context(TemporaryDirectory())))
        stack.callback(system.stop)
        start_s, soak = time.monotonic(), Soak(scene, system, loop)
        first = soak.scored_loop()
        soak.disturb(60 * minutes - (time.monotonic() - start_s), random.Random(seed))
        last = soak.scored_loop()
    watcher = soak.watcher
    figures = {
        "minutes": round((time.monotonic() - start_s) / 60, 1),
        "load_average": round(os.getloadavg()[2], 1),
        "rtsp_camera": system.streamed,
        "remote_pole": system.remote,
        "link_packets": {"carried": link.carried, "dropped": link.dropped},
        "kills": dict(soak.kills),
        "lists": len(watcher.gaps_s),
        "longest_gap_s": round(max(watcher.gaps_s), 2),
        "gaps_over_limit": sum(gap_s > MAX_GAP_S for gap_s in watcher.gaps_s),
        "longest_fusion_restart_s": round(max(watcher.outages_s, default=0), 1),
        "reused_ids": watcher.reused_ids,
        "first_loop": first,
        "last_loop": last,
        "memory": soak.memory(),
    }
    failed = failures(figures)
    print(json.dumps(figures | {"failures": failed}, indent=2))
    raise typer.Exit(bool(failed))


if __name__ == "__main__":
    typer.run(main)
