"""Serves the page until the user stops the command."""

import signal
from contextlib import suppress
from pathlib import Path

from reid_ros.calibration.map_image import read_map
from reid_ros.calibration.server import PageServer
from reid_ros.calibration.target_file import TargetFile
from reid_ros.calibration.views import Recording
from reid_ros.calibration.workbench import Workbench

_EMPTY_ROAD_SAMPLES = 9


def calibrate_by_clicks(
    recording: Recording, target: TargetFile, map_path: Path, port: int
) -> None:
    map_image = read_map(map_path)
    views = recording.fixed_views(target.read(), _EMPTY_ROAD_SAMPLES)
    bench = Workbench(views, map_image, target)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with PageServer(bench, port) as server, suppress(KeyboardInterrupt):
        print(
            f"Open {server.url}\nCtrl-C stops. Each click is kept in {bench.clicks_path}",
            flush=True,
        )
        server.serve_forever()
    with server.lock:
        if bench.unsaved():
            print(f"\n{target.path} lacks your newest clicks. Run this again, and press Save.")
        if caveat := bench.state()["caveat"]:
            print(f"\n{caveat} Run this again to see why.")
