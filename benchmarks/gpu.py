"""Times the pipeline on a GPU, from 1280x720 JPEGs to the list. Needs neither ROS nor OpenVINO.

python -m benchmarks.gpu [--models DIR] [--seconds 4]

The scenes are synthetic. `--device cpu` runs the same code, to try the benchmark itself.
"""

import statistics
import time
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
import typer

from reid_ros.cameras.frame import Frame
from reid_ros.core.boxes import ious
from reid_ros.models.bundle import Bundle, in_torch, load_models
from reid_ros.models.runtime import Device
from reid_ros.perception.perception import Perception
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.bag import Bag
from reid_ros.settings import PerceptionSettings, Settings
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene


def instants(cameras: int, seconds: float) -> list[list[Frame]]:
    """One frame of every camera, for each instant."""
    with TemporaryDirectory() as folder:
        scenario = Scenario(fixed_cameras=cameras, moving_cameras=0, seconds=seconds)
        write_scene(scenario, Path(folder))
        frames = sorted(Bag(Path(folder, "bag")).frames(), key=lambda frame: frame.camera)
    each = [list(own) for _, own in groupby(frames, lambda frame: frame.camera)]
    return [list(together) for together in zip(*each, strict=True)]


def time_site(batches: list[list[Frame]], models: Bundle, device: Device) -> None:
    pipeline = Pipeline(
        Settings(device=device, perception=PerceptionSettings(spot_check_s=0)), models, ahead=False
    )
    assert pipeline.perception is not None
    span_ns = batches[-1][0].stamp_ns - batches[0][0].stamp_ns + 10**10
    # The first round captures the graphs.
    for shift_ns in (0, span_ns):
        pipeline.times.seconds.clear()
        delays = []
        for batch in batches:
            frames = [replace(frame, stamp_ns=frame.stamp_ns + shift_ns) for frame in batch]
            start, now_ns = time.perf_counter(), max(frame.stamp_ns for frame in frames)
            for report in pipeline.perception.process(frames):
                pipeline.fusion.add(report, now_ns)
            with pipeline.times.of("fuse"):
                pipeline.fusion.advance(now_ns, flush=True)
            delays.append(time.perf_counter() - start)
    images = sum(map(len, batches))
    stages = {name: round(1e3 * s / images, 2) for name, s in pipeline.times.seconds.items()}
    held_gb = torch.cuda.max_memory_reserved() / 2**30 if device == "cuda" else 0
    print(
        f"{len(batches[0])} cameras: {images / sum(delays):.0f} images/s, "
        f"{1e3 * statistics.median(delays):.1f} ms from images to list, {held_gb:.2f} GB on the "
        f"GPU. ms per image: {stages}"
    )


def compare_with_cpu(frames: list[Frame], models: Bundle, device: Device) -> None:
    settings = Settings(perception=PerceptionSettings(spot_check_s=0))
    fits, cosines = [], []
    reports = (Perception(settings, models, each).process(frames) for each in (device, "cpu"))
    for ours, theirs in zip(*reports, strict=True):
        sure = np.flatnonzero(theirs.detections.scores > theirs.even_score)
        overlaps = ious(theirs.detections.boxes[sure], ours.detections.boxes)
        fits += overlaps.max(axis=1, initial=0).tolist()
        if overlaps.size:
            products = theirs.coarse.vectors(sure) * ours.coarse.vectors(overlaps.argmax(axis=1))
            cosines += products.sum(axis=1).tolist()
    print(
        f"Of the CPU's {len(fits)} sure boxes, {np.mean(np.array(fits) > 0.9):.0%} come back with "
        f"an IoU over 0.9. Their descriptors' median cosine is {np.median(cosines):.4f}."
    )


def main(models: Path | None = None, seconds: float = 4.0, device: Device = "cuda") -> None:
    bundle = in_torch(load_models(models))
    # The small site comes first, before the large one raises the memory's peak.
    small = instants(6, seconds)
    time_site(small, bundle, device)
    time_site(instants(32, seconds), bundle, device)
    compare_with_cpu(small[0], bundle, device)


if __name__ == "__main__":
    typer.run(main)
