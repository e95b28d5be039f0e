"""Calibrates from a CSV of ground points. Either every camera in it is saved, or none."""

from pathlib import Path

from reid_ros.calibration.changes import Changes
from reid_ros.calibration.fit import fit_camera
from reid_ros.calibration.points_csv import read_points
from reid_ros.calibration.target_file import TargetFile
from reid_ros.calibration.views import Recording
from reid_ros.errors import InputError


def calibrate_by_points(recording: Recording, target: TargetFile, path: Path) -> None:
    file = target.read()
    views = recording.fixed_views(file)
    points, origin = read_points(path, views, file.origin)
    changes, lines, doubtful = Changes(file), [], []
    changes.origin = origin
    for name, own in points.items():
        fit = fit_camera(views[name].geometry, own)
        if fit.fault or not fit.geometry:
            raise InputError(f"{path}: {name}: {fit.fault}")
        changes.place(name, fit.geometry)
        lines += [f"{name}: {text}" for text in (fit.summary, fit.advice) if text]
        if fit.advice:
            doubtful.append(name)
    target.apply(changes)
    caveat = f". Check {', '.join(doubtful)}: see above." if doubtful else ""
    print(*filter(None, [*lines, changes.notice(views)]), f"Saved {target.path}{caveat}", sep="\n")
