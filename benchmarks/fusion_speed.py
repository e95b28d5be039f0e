"""Times fusion on synthetic boxes as the site grows, and watches its memory over a long run.

python -m benchmarks.fusion_speed [--hours 10]
"""

import resource
from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter

import typer

from reid_ros.pipeline import Pipeline
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.report import Detections
from reid_ros.settings import Settings
from reid_ros.simulation.noisy_boxes import noisy_boxes
from reid_ros.simulation.scenario import Scenario

SITES = ((4, 25), (8, 50), (16, 100), (32, 200))
LOOP = Scenario(fixed_cameras=2, moving_cameras=0, vehicles=8, seconds=600, rate_hz=1)


def frames(scenario: Scenario) -> list[BoxFrame]:
    return [
        BoxFrame(
            image.camera,
            image.stamp_ns,
            image.geometry,
            Detections(image.boxes, image.scores, image.labels),
        )
        for image in noisy_boxes(scenario)
    ]


def time_site(cameras: int, vehicles: int) -> None:
    pipeline = Pipeline(Settings(), None)
    scenario = Scenario(fixed_cameras=cameras, moving_cameras=0, vehicles=vehicles)
    reports = list(pipeline.reports(frames(scenario)))
    start = perf_counter()
    moments = sum(1 for _ in pipeline.fuse(reports))
    seconds, boxes = perf_counter() - start, sum(len(report.detections) for _, report in reports)
    print(
        f"{cameras} cameras, {vehicles} vehicles: {boxes / moments:.0f} boxes and "
        f"{1e3 * seconds / moments:.1f} ms per moment, {1e6 * seconds / boxes:.0f} us per box"
    )


def watch_memory(hours: int) -> None:
    loop, loops_per_hour = frames(LOOP), round(3600 / LOOP.seconds)

    def endless() -> Iterator[BoxFrame]:
        for index in range(hours * loops_per_hour):
            shift_ns = round(index * LOOP.seconds * 1e9)
            yield from (replace(frame, stamp_ns=frame.stamp_ns + shift_ns) for frame in loop)
            if (index + 1) % loops_per_hour == 0:
                peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                print(f"After {(index + 1) // loops_per_hour} h: {peak_mb:.1f} MB")

    for _ in Pipeline(Settings(), None).run(endless()):
        pass


def main(hours: int = 0) -> None:
    # Before the large sites raise the peak.
    watch_memory(hours)
    for cameras, vehicles in SITES:
        time_site(cameras, vehicles)


if __name__ == "__main__":
    typer.run(main)
