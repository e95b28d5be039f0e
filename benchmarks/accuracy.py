"""Prints the accuracy table: each scene with both kinds of evidence, and with each alone.

REID_DATA=DIR python -m benchmarks.accuracy [--models DIR] [ROW]...

Without the real data, only the synthetic rows run.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.evaluation.score import score
from reid_ros.models.bundle import load_models
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.results import ResultWriter
from reid_ros.recordings.sources import open_source
from reid_ros.report import CameraReport
from reid_ros.settings import FusionSettings, Settings
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene

RUSH_HOUR = Scenario(seed=11, fixed_cameras=4, moving_cameras=4, vehicles=60, pose_noise_m=1.5)
FIGURES = ("idf1", "merge_precision", "merge_recall", "box_recall", "box_precision", "true_pairs")
LIST_FIGURES = ("list_recall", "list_idf1", "list_error_m", "list_error_p90_m")
Reports = list[tuple[int, CameraReport]]


@dataclass(frozen=True)
class Case:
    scene: Path
    reports: Reports
    since_s: float = 0


@cache
def perceived(scene: Path, models: Path | None) -> Case:
    if (scene / "bag").exists():
        source = open_source([scene / "bag"], Site())
    else:
        source = open_source([scene / "boxes.csv"], Site(read_cameras_file(scene / "cameras.yaml")))
    pipeline = Pipeline(Settings(), load_models(models) if source.has_pictures else None)
    return Case(scene, list(pipeline.reports(source.frames)))


def recalibrated(original: Case, scene: Path, site: Site, since_s: float) -> Case:
    """The same pictures with other stamps and geometry, which needn't be perceived again."""
    frames = Bag(scene / "bag").frames(site)
    reports = [
        (frame.arrival_ns, replace(report, stamp_ns=frame.stamp_ns, geometry=frame.geometry))
        for frame, (_, report) in zip(frames, original.reports, strict=True)
    ]
    return Case(scene, reports, since_s)


def misaligned(data: Path, work: Path, models: Path | None) -> Case:
    original, scene = data / "scenes/roundabout", work / "misaligned"
    subprocess.run([sys.executable, data / "tools/misalign.py", original, scene], check=True)
    return recalibrated(perceived(original, models), scene, Site(), since_s=10)


def rush_hour(work: Path, models: Path | None) -> Case:
    write_scene(RUSH_HOUR, work / "rush_hour")
    return perceived(work / "rush_hour", models)


def cases(work: Path, models: Path | None) -> dict[str, Callable[[], Case]]:
    synthetic = {"synthetic_rush_hour": partial(rush_hour, work, models)}
    if "REID_DATA" not in os.environ:
        return {**synthetic}
    data = Path(os.environ["REID_DATA"])
    scene = data / "scenes/roundabout"
    roundabout = partial(perceived, scene, models)
    others = "roundabout_fisheye", "cityflow_s01", "cityflow_s01_drifting", "v2i"
    return {
        "roundabout": roundabout,
        "roundabout_last_12_s": lambda: replace(roundabout(), since_s=24),
        "roundabout_misaligned": partial(misaligned, data, work, models),
        "roundabout_uncalibrated": lambda: recalibrated(
            roundabout(), scene, Site(uncalibrated=True), 15
        ),
        **{
            name: partial(perceived, data / "scenes" / name, models)
            for name in (*others, "london_queue", "london_lorries")
        },
        **synthetic,
    }


def scored(
    case: Case, fusion: FusionSettings, models: Path | None, out: Path
) -> dict[str, float | None]:
    pipeline = Pipeline(Settings(fusion=fusion), load_models(models))
    writer = ResultWriter(out)
    for moment in pipeline.fuse(case.reports):
        writer.write(moment)
    writer.close(complete=True, details={"counts": {}})
    return score(case.scene, out, case.since_s)


def main(
    rows: Annotated[list[str] | None, typer.Argument()] = None, models: Path | None = None
) -> None:
    print(f"| scene | evidence | {' | '.join(FIGURES + LIST_FIGURES)} |")
    print("| --- " * (2 + len(FIGURES + LIST_FIGURES)) + "|")
    with TemporaryDirectory() as folder:
        available = cases(Path(folder), models)
        for name in rows or available:
            case = available[name]()
            for evidence in ("both", "position", "appearance"):
                fusion = FusionSettings(evidence=evidence)
                figures = scored(case, fusion, models, Path(folder, "out"))
                shown = FIGURES + LIST_FIGURES * bool(figures.get("list_error_m"))
                cells = [
                    f"{round(value, 3):g}"
                    if key in shown and (value := figures.get(key)) is not None
                    else ""
                    for key in FIGURES + LIST_FIGURES
                ]
                print(
                    f"| {name * (evidence == 'both')} | {evidence} | {' | '.join(cells)} |",
                    flush=True,
                )


if __name__ == "__main__":
    typer.run(main)
