"""How large the report on an hour is, and how soon Chromium shows it.

python -m benchmarks.report BAG RESULTS OUT

The hour is made by repeating a short bag and the results of its replay, with new ids each time.
"""

import shutil
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from time import perf_counter

import pandas as pd
from playwright.sync_api import sync_playwright

from reid_ros.cameras.site import Site
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.result_folder import DETECTIONS, VEHICLES
from reid_ros.recordings.sources import Source
from reid_ros.recordings.summary import read_summary, write_summary
from reid_ros.review.report import write_report
from reid_ros.troubles import Troubles

_HOUR_NS = 3600 * 10**9


def repeated(bag: Bag, results: Path, out: Path) -> Source:
    """Writes the hour's results. Each picture is decoded only once, to keep this short."""
    frames = [replace(frame, picture=cache(frame.picture)) for frame in bag.frames()]
    length_ns = frames[-1].stamp_ns - frames[0].stamp_ns + 10**8
    turns, summary = range(-(-_HOUR_NS // length_ns)), read_summary(results)
    for camera in summary["cameras"].values():
        camera["last_stamp_ns"] += turns[-1] * length_ns
    write_summary(out, summary)
    for name in (DETECTIONS, VEHICLES):
        table = pd.read_csv(results / name)
        steps = {column: length_ns for column in table if column.endswith("_ns")}
        steps["vehicle_id"] = summary["counts"]["vehicles"]
        copies = [table.assign(**{c: table[c] + n * by for c, by in steps.items()}) for n in turns]
        pd.concat(copies).to_csv(out / name, index=False)
        print(f"{name}: {len(table) * len(turns)} rows")
    hour = (replace(f, stamp_ns=f.stamp_ns + n * length_ns) for n in turns for f in frames)
    return Source(Site(), hour, len(frames) * len(turns), True, bag.cameras, Troubles())


def main(bag: Path, results: Path, out: Path) -> None:
    out.mkdir(parents=True)
    source = repeated(Bag(bag), results, out)
    report = write_report(out, "An hour of repeats", lambda: source)
    print(f"{report.stat().st_size / 1e6:.0f} MB")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = perf_counter()
        page.goto(report.absolute().as_uri(), wait_until="commit")
        page.wait_for_selector("#player[data-shown]")
        print(f"shown after {perf_counter() - start:.1f} s")
        page.wait_for_load_state()
        start = perf_counter()
        page.fill("#time", "3000000")
        page.wait_for_selector("#player[data-shown='3000000']")
        print(f"a jump to minute 50 takes {perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
