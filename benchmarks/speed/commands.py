"""How long each command takes, from the shell."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from benchmarks.speed.inputs import ADAPTED_UNTIL_S, SIZES, Inputs


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gb: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_gb:.2f} GB"


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "reid_ros", *map(str, arguments)]


def run(*arguments: object) -> Cost:
    with TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command(*arguments), stdout=log, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"reid {arguments[0]} failed:\n{log.read().decode()}")
        return Cost(time.perf_counter() - start, usage.ru_maxrss / 2**20)


def time_adapt(inputs: Inputs, models: Path) -> None:
    cost = run("adapt", inputs.scene / "bag", "--until", ADAPTED_UNTIL_S, "--out", models)
    print(f"reid adapt, on the roundabout's first {ADAPTED_UNTIL_S} s: {cost}\n", flush=True)


def time_commands(inputs: Inputs, models: Path) -> None:
    def out(name: str, size: str) -> tuple[str, Path]:
        return "--out", inputs.work / f"{name}_{size}"

    def boxes(size: str) -> tuple[object, ...]:
        return inputs.boxes(size) / "boxes.csv", "--cameras", inputs.boxes(size) / "cameras.yaml"

    def search(size: str) -> tuple[object, ...]:
        gallery = inputs.gallery(size)
        return "search", min(gallery.iterdir()), gallery, *out("matches", size)

    bags, crops = inputs.bags, inputs.data / "data/two_camera_crops"
    lines: dict[str, Callable[[str], tuple[object, ...]]] = {
        "replay --report, adapted; 72 images": lambda size: (
            ("replay", bags[size], "--models", models, "--report", *out("report", size))
        ),
        "replay; 30 s of synthetic boxes": lambda size: ("replay", *boxes(size), *out("csv", size)),
        "evaluate; the same": lambda size: (
            ("evaluate", out("csv", size)[1], "--labels", inputs.boxes(size))
        ),
        "play --rate 1000; 72 images": lambda size: ("play", bags[size], "--rate", 1000),
        "calibrate --points; 8 a camera": lambda size: (
            ("calibrate", bags[size], "--points", inputs.points(size), *out("cameras", size))
        ),
        "search; 100 pictures": search,
        "train c2f-coarse, ResNet-18 at 64 px; 4 batches": lambda size: (
            *("train", "c2f-coarse", "--data", crops, *out("train", size)),
            *(f"--set={name}=64" for name in ("width", "height")),
            *("--set=backbone=resnet18.a1_in1k", "--set=pictures=2", "--set=max_batches=4"),
            f"--set=epochs={SIZES[size]}",
        ),
        "demo; 0.8 s": lambda size: ("demo", "--seconds", 0.8 * SIZES[size], *out("demo", size)),
    }
    print("| command and small input | small | ten times larger |\n| --- | --- | --- |")
    for name in ("--help", "fetch"):
        print(f"| {name} | {min((run(name) for _ in range(2)), key=lambda c: c.seconds)} | |")
    for name, line in lines.items():
        print(f"| {name} | {' | '.join(str(run(*line(size))) for size in SIZES)} |", flush=True)
