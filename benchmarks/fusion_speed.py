"""Times fusion on synthetic boxes as the site grows, and watches its memory over a long run.

python -m benchmarks.fusion_speed [--hours 10]
"""

import resource
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from time import perf_counter

import typer

from reid_ros.core.report import CameraReport, Detections
from reid_ros.fusion.hindsight.hindsight import with_hindsight
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.settings import Settings
from reid_ros.simulation.noisy_boxes import noisy_boxes
from reid_ros.simulation.scenario import Scenario

SITES = ((4, 25), (8, 50), (16, 100), (32, 200), (4, 25, 500), (32, 200, 500))
_SETTLING_MOMENTS = 60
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


def time_site(cameras: int, vehicles: int, departed: int = 0) -> None:
    """After that many cars with cameras have come and gone. The first moments aren't timed."""
    pipeline = Pipeline(Settings(), None)
    scenario = Scenario(fixed_cameras=cameras, moving_cameras=0, vehicles=vehicles, seconds=30)
    reports = list(pipeline.reports(frames(scenario)))
    for _ in pipeline.fuse(visits(reports[:cameras], departed)):
        pass
    moments = pipeline.fuse(reports)
    sum(1 for _ in islice(moments, _SETTLING_MOMENTS))
    start = perf_counter()
    boxes = [len(moment.observations) for moment in moments]
    seconds = perf_counter() - start
    print(
        f"| {cameras} | {vehicles} | {departed} | {sum(boxes) / len(boxes):.0f} | "
        f"{1e3 * seconds / len(boxes):.1f} | {1e6 * seconds / sum(boxes):.0f} |"
    )


def visits(poles: list[tuple[int, CameraReport]], cars: int) -> Iterator[tuple[int, CameraReport]]:
    """Before the poles' first reports, a car a second reports once, beside them."""
    for number in range(cars):
        geometry = replace(poles[0][1].geometry, carrier=f"car{number}")
        car = replace(poles[0][1], camera=f"car{number}/front", geometry=geometry)
        early_ns = (cars - number) * 10**9
        for report in (car, *(report for _, report in poles)):
            yield report.stamp_ns - early_ns, replace(report, stamp_ns=report.stamp_ns - early_ns)


def watch_memory(hours: int) -> None:
    loop, loops_per_hour = frames(LOOP), round(3600 / LOOP.seconds)

    def endless() -> Iterator[BoxFrame]:
        for index in range(hours * loops_per_hour):
            shift_ns = round(index * LOOP.seconds * 1e9)
            yield from (replace(frame, stamp_ns=frame.stamp_ns + shift_ns) for frame in loop)
            if (index + 1) % loops_per_hour == 0:
                peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                print(f"After {(index + 1) // loops_per_hour} h: {peak_mb:.1f} MB")

    for _ in with_hindsight(Pipeline(Settings(), None).run(endless())):
        pass


def main(hours: int = 0) -> None:
    # Before the large sites raise the peak.
    watch_memory(hours)
    print("| cameras | vehicles | cars gone | boxes a moment | ms a moment | us a box |")
    for site in SITES:
        time_site(*site)


if __name__ == "__main__":
    typer.run(main)
