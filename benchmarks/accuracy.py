"""Prints the accuracy table: each scene live, with hindsight, and with one kind of evidence.

REID_DATA=DIR python -m benchmarks.accuracy [--models DIR] [ROW]...

Without the real data, only the synthetic rows run.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import pandas
import typer

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.core.report import CameraReport
from reid_ros.evaluation.score import score
from reid_ros.fusion.hindsight.hindsight import with_hindsight
from reid_ros.models.bundle import for_fusion, load_models
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.results import ResultWriter
from reid_ros.recordings.sources import open_source
from reid_ros.settings import FusionSettings, Settings
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene

RUSH_HOUR = Scenario(seed=11, fixed_cameras=4, moving_cameras=4, vehicles=60, pose_noise_m=1.5)
FIGURES = (
    "idf1",
    "merge_precision",
    "merge_recall",
    "ids_per_vehicle",
    "box_recall",
    "box_precision",
)
HARD = (
    "plain_street",
    "car_park",
    "motorway",
    "lorries",
    "knocked_pole",
    "forty_cameras",
    "pavements",
)
HARD_SEEDS = (2, 3, 4)
LIST_FIGURES = ("list_recall", "list_idf1", "list_error_m", "list_error_p90_m")
Reports = list[tuple[int, CameraReport]]


@dataclass(frozen=True)
class Case:
    scene: Path
    reports: Reports
    since_s: float = 0


@cache
def perceived(scene: Path, models: Path | None, uncalibrated: bool = False) -> Case:
    if (scene / "bag").exists():
        source = open_source([scene / "bag"], Site(uncalibrated=uncalibrated))
    else:
        source = open_source([scene / "boxes.csv"], Site(read_cameras_file(scene / "cameras.yaml")))
    pipeline = Pipeline(Settings(), load_models(models) if source.has_pictures else None)
    return Case(scene, list(pipeline.reports(source.frames)))


def overloaded(scene: Path, models: Path | None, every: int) -> Case:
    """As a detector that can't keep up sees it: the cameras take turns, with their newest frame."""
    frames = list(Bag(scene / "bag").frames())
    cameras, newest, kept = sorted({frame.camera for frame in frames}), {}, []
    for number, frame in enumerate(frames, 1):
        newest[frame.camera] = frame
        if number % every == 0:
            turn = newest[cameras[number // every % len(cameras)]]
            kept.append(replace(turn, arrival_ns=frame.arrival_ns))
    return Case(scene, list(Pipeline(Settings(), load_models(models)).reports(kept)))


def recalibrated(original: Case, scene: Path, since_s: float) -> Case:
    """The same pictures with other stamps and geometry, which needn't be perceived again."""
    frames = Bag(scene / "bag").frames(Site())
    reports = [
        (frame.arrival_ns, replace(report, stamp_ns=frame.stamp_ns, geometry=frame.geometry))
        for frame, (_, report) in zip(frames, original.reports, strict=True)
    ]
    return Case(scene, reports, since_s)


def misaligned(data: Path, work: Path, models: Path | None) -> Case:
    original, scene = data / "scenes/roundabout", work / "misaligned"
    subprocess.run([sys.executable, data / "tools/misalign.py", original, scene], check=True)
    return recalibrated(perceived(original, models), scene, since_s=10)


def thinned(scene: Path, copy: Path, every: int = 1, cameras: tuple[str, ...] = ()) -> Case:
    """A scene of boxes with only some of its images."""
    copy.mkdir()
    shutil.copy(scene / "cameras.yaml", copy)
    boxes, labels = (pandas.read_csv(scene / name) for name in ("boxes.csv", "labels.csv"))
    period_ns = (
        boxes.drop_duplicates(["camera", "stamp_ns"]).groupby("camera").stamp_ns.diff().median()
    )
    for name, table in (("boxes.csv", boxes), ("labels.csv", labels)):
        kept = (table.stamp_ns - boxes.stamp_ns.min()) // period_ns % every == 0
        table[kept & table.camera.isin(cameras or table.camera)].to_csv(copy / name, index=False)
    return perceived(copy, None)


def hard(data: Path, work: Path, name: str, seed: int) -> Case:
    tool, folder = data / "tools/hard_traffic.py", work / f"hard_{seed}"
    subprocess.run([sys.executable, tool, folder, name, "--seed", str(seed)], check=True)
    return perceived(folder / name, None)


def rush_hour(work: Path, models: Path | None) -> Case:
    write_scene(RUSH_HOUR, work / "rush_hour")
    return perceived(work / "rush_hour", models)


def cases(work: Path, models: Path | None) -> dict[str, Callable[[], Case]]:
    synthetic = {"synthetic_rush_hour": partial(rush_hour, work, models)}
    if "REID_DATA" not in os.environ:
        return {**synthetic}
    data = Path(os.environ["REID_DATA"])
    scene, cityflow = data / "scenes/roundabout", data / "scenes/cityflow_s01"
    roundabout = partial(perceived, scene, models)
    others = "roundabout_fisheye", "cityflow_s01", "cityflow_s01_drifting", "v2i"
    return {
        "roundabout": roundabout,
        "roundabout_last_12_s": lambda: replace(roundabout(), since_s=24),
        "roundabout_fifth_of_the_frames": partial(overloaded, scene, models, 5),
        "roundabout_misaligned": partial(misaligned, data, work, models),
        "roundabout_uncalibrated": lambda: replace(perceived(scene, models, True), since_s=15),
        **{
            name: partial(perceived, data / "scenes" / name, models)
            for name in (*others, "london_queue", "london_lorries")
        },
        "cityflow_every_third_frame": partial(thinned, cityflow, work / "third", 3),
        "cityflow_two_cameras": partial(thinned, cityflow, work / "two", 1, ("c003", "c004")),
        **synthetic,
    }


def scored(case: Case, kind: str, models: Path | None, out: Path) -> dict[str, float | None]:
    """`kind` is live or final, or the only evidence that counts."""
    fusion = FusionSettings.model_validate({} if kind in ("live", "final") else {"evidence": kind})
    moments = Pipeline(Settings(fusion=fusion), for_fusion(load_models(models))).fuse(case.reports)
    writer = ResultWriter(out)
    for moment in with_hindsight(moments) if kind == "final" else moments:
        writer.write(moment)
    writer.close(complete=True, details={"counts": {}})
    return score(case.scene, out, case.since_s)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_scene(name: str, case: Case, models: Path | None, out: Path) -> None:
    described = any(report.coarse.model for _, report in case.reports)
    several = len({report.camera for _, report in case.reports}) > 1
    for kind in ("live", "final", *("position", "appearance") * (described and several)):
        figures = scored(case, kind, models, out)
        shown = FIGURES + LIST_FIGURES * bool(figures.get("list_error_m"))
        values = (figures.get(key) if key in shown else None for key in FIGURES + LIST_FIGURES)
        cells = ("" if value is None else f"{round(value, 3):g}" for value in values)
        print_row(name * (kind == "live"), kind, *cells)


def print_hard_scenes(data: Path, work: Path, models: Path | None) -> None:
    """Each figure is the worst of the seeds."""
    print_row("scene", "idf1", "merge_precision", "ids_per_vehicle")
    print_row(*["---"] * 4)
    for name in HARD:
        runs = [scored(hard(data, work, name, s), "live", models, work / "out") for s in HARD_SEEDS]
        worst = (("idf1", min), ("merge_precision", min), ("ids_per_vehicle", max))
        print_row(name, *(f"{pick(run[key] or 0 for run in runs):.3f}" for key, pick in worst))


def main(
    rows: Annotated[list[str] | None, typer.Argument()] = None, models: Path | None = None
) -> None:
    print_row("scene", "run", *FIGURES, *LIST_FIGURES)
    print_row(*["---"] * (2 + len(FIGURES + LIST_FIGURES)))
    with TemporaryDirectory() as folder:
        available = cases(Path(folder), models)
        for name in rows or available:
            if name != "hard":
                print_scene(name, available[name](), models, Path(folder, "out"))
        if "REID_DATA" in os.environ and "hard" in (rows or ["hard"]):
            print()
            print_hard_scenes(Path(os.environ["REID_DATA"]), Path(folder), models)


if __name__ == "__main__":
    typer.run(main)
