"""How well vehicles are placed by cameras that `reid calibrate` fitted to noisy clicks.

python -m benchmarks.calibration

Clicks are either spread over the ground, near and far, as the page asks, or fall at random in
the picture, which puts most of them close to the pole.
"""

import csv
import io
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.spatial.distance import cdist

from reid_ros.cameras.cameras_file import CamerasFile, read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.cli.main import app
from reid_ros.evaluation.score import score
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene

SEEDS = 20
CLICKS, NOISE_PX, MAP_M_PER_PX, REACH_M = 8, 2.0, 0.05, 50.0
KNOWN = {"pose": {"width", "height", "k"}, "homography": {"width", "height"}}
FIGURES = ("list_error_m", "list_error_p90_m", "list_recall", "merge_precision", "merge_recall")
Figures = dict[str, float | None]


def write_clicks(truth: CamerasFile, path: Path, seed: int, spread: bool = True) -> None:
    """On the ground within reach, with noise in the picture and on the map."""
    rng, site = np.random.default_rng(seed), Site(truth)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["camera", "u", "v", "x", "y"])
        for name in truth.cameras:
            camera = site.geometry(name, 0)
            pixels = rng.uniform(10, (camera.width - 10, camera.height - 10), (5 * CLICKS, 2))
            places = camera.ground_points(pixels)
            near = np.flatnonzero(np.hypot(*(places - camera.origin[:2]).T) < REACH_M)
            chosen = list(near[: 1 if spread else CLICKS])
            while len(chosen) < CLICKS:
                chosen.append(near[cdist(places[near], places[chosen]).min(axis=1).argmax()])
            noise = NOISE_PX * np.array([1, 1, MAP_M_PER_PX, MAP_M_PER_PX])
            clicks = rng.normal(np.hstack([pixels, places])[chosen], noise)
            rows.writerows([name, *click] for click in clicks)


def calibrated(scene: Path, kind: str, seed: int, folder: Path, spread: bool = True) -> Path:
    """A cameras file from clicks, and from only as much of the truth as that kind knows."""
    truth, cameras = read_cameras_file(scene / "cameras.yaml"), folder / f"{kind}.yaml"
    known = {name: entry.model_dump(include=KNOWN[kind]) for name, entry in truth.cameras.items()}
    CamerasFile.model_validate({"cameras": known}).write(cameras)
    write_clicks(truth, folder / "points.csv", seed, spread)
    _reid("calibrate", scene / "boxes.csv", "--points", folder / "points.csv", "--out", cameras)
    return cameras


def replayed(scene: Path, cameras: Path, out: Path) -> Figures:
    _reid("replay", scene / "boxes.csv", "--cameras", cameras, "--out", out)
    return score(scene, out)


def _reid(*arguments: object) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        app(list(map(str, arguments)), standalone_mode=False)


def main() -> None:
    results = defaultdict[str, list[Figures]](list)
    for seed in range(SEEDS):
        with TemporaryDirectory() as name:
            scene = Path(name)
            write_scene(Scenario(seed=seed, moving_cameras=0, seconds=12), scene, render=False)
            results["truth"].append(replayed(scene, scene / "cameras.yaml", scene / "truth"))
            for kind, clicks in product(KNOWN, ("spread", "random")):
                cameras = calibrated(scene, kind, seed, scene, clicks == "spread")
                results[f"{kind}, {clicks}"].append(replayed(scene, cameras, scene / kind / clicks))
    for row, runs in results.items():
        table = np.array([[run[figure] for figure in FIGURES] for run in runs], float)
        for figure, values in zip(FIGURES, table.T, strict=True):
            print(f"{row:20}{figure:17}{values.mean():.3f} ({values.min()} to {values.max()})")


if __name__ == "__main__":
    main()
