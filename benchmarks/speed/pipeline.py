"""`reid replay` per image, beside what a user would run instead."""

import json
import subprocess
import time
from pathlib import Path

from benchmarks.speed.commands import command, run
from benchmarks.speed.inputs import ADAPTED_UNTIL_S, Inputs
from reid_ros.evaluation.score import score

_STAGES = ("read", "decode", "detect", "track", "describe", "fuse", "write", "total")
_FIGURES = ("idf1", "list_idf1", "merge_precision", "merge_recall", "box_recall")


def time_pipeline(inputs: Inputs, models: Path, peers_python: Path) -> None:
    print(f"| models | images | {' | '.join(_STAGES)} | peer | ratio | first list | whole |")
    print("| --- " * (len(_STAGES) + 6) + "|")
    cases: list[tuple[str, list[str], str]] = [
        ("default", [], "yolo_openvino"),
        ("adapted", ["--models", str(models)], "yolo_openvino"),
    ]
    for name, options, peer in cases:
        first_s = _first_list_s(inputs.bags["small"], options, inputs.work / f"first_{name}")
        peer_ms = _peer_ms(inputs, peers_python, peer)
        for size, bag in inputs.bags.items():
            out = inputs.work / f"{name}_{size}"
            cost = run("replay", bag, *options, "--out", out)
            summary = json.loads((out / "summary.json").read_text())
            stages = summary["ms_per_image"]
            print(
                f"| {name} | {summary['counts']['images']} | "
                f"{' | '.join(f'{stages[stage]:.1f}' for stage in _STAGES)} | {peer} {peer_ms} | "
                f"{peer_ms / stages['total']:.2f} | {first_s:.1f} s | {cost} |",
                flush=True,
            )
    for name, _, _ in cases:
        for since_s in (0, ADAPTED_UNTIL_S):
            figures = score(inputs.scene, inputs.work / f"{name}_large", since_s)
            print(f"{name}, since {since_s} s:", {key: figures[key] for key in _FIGURES})
    print()


def _peer_ms(inputs: Inputs, python: Path, peer: str) -> float:
    line = [python, inputs.data / "tools/peers.py", inputs.scene / "bag", peer]
    output = subprocess.check_output(list(map(str, line)), stderr=subprocess.DEVNULL)
    return float(json.loads(output.splitlines()[-1])[peer])


def _first_list_s(bag: Path, options: list[str], out: Path) -> float:
    """From the shell's prompt to the first row of the merged list."""
    start, listed = time.perf_counter(), out / "vehicles.csv"
    line = command("replay", bag, *options, "--out", out)
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (
            listed.exists() and listed.read_text().count("\n") > 1
        ):
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        process.terminate()
    return seconds
