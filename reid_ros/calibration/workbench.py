"""What the page works on: it keeps the clicks, fits the cameras to them, and saves the result."""

from dataclasses import replace
from typing import Any

import numpy as np

from reid_ros.calibration.changes import Changes
from reid_ros.calibration.clicks import CameraClicks, Clicks, read_clicks
from reid_ros.calibration.fit import MAX_POINTS, Fit, GroundPoints, fit_camera
from reid_ros.calibration.map_image import MapImage
from reid_ros.calibration.map_origin import georeference_after, scale_and_notice
from reid_ros.calibration.map_scale import MapScale
from reid_ros.calibration.overlay import overlay
from reid_ros.calibration.target_file import TargetFile
from reid_ros.calibration.views import View
from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.site import Site
from reid_ros.core.arrays import Floats, Pixels
from reid_ros.errors import InputError

Json = dict[str, Any]
_MAP_CLICK_PX = 1.5
_MIN_PLACE_SIGMA_M = 0.05


class Workbench:
    """Both files are read anew for each request, so that no edit from elsewhere is undone."""

    def __init__(self, views: dict[str, View], map_image: MapImage, target: TargetFile) -> None:
        self.pictures = {n: view.picture for n, view in views.items() if view.picture is not None}
        if not self.pictures:
            raise InputError("a CSV of boxes has no pictures to click in. Use --points or --learn.")
        self.map = map_image
        self.clicks_path = target.path.with_suffix(".clicks.json")
        self._views, self._target = views, target
        self._fits: dict[str, tuple[object, Fit]] = {}
        self._scale: MapScale | None = None
        self._shown: dict[str, CameraGeometry] = {}
        # Whether the folder takes a file is better learnt before the first click.
        self._clicks().write(self.clicks_path)

    def state(self) -> Json:
        return self._worked_out(self._clicks())[0]

    def update(self, clicks: Clicks) -> Json:
        kept = self._clicks_as_of(clicks.revision)
        # A cameras file that can't be read just now must stop this before the revision moves on.
        self._target.read()
        self._keep(clicks.model_copy(update={"georeference": kept.georeference}))
        return self.state()

    def save(self, revision: int) -> Json:
        clicks = self._clicks_as_of(revision)
        changes = self._worked_out(clicks)[1]
        self._target.apply(changes)
        georeference = clicks.georeference
        if changes.placed:
            georeference = georeference_after(clicks, changes.file.origin, changes.origin)
        # From now on the polygons live in the cameras file, where they may be edited too.
        handed_over = {"ignore": None, "drawing": False}
        cameras = {
            name: camera.model_copy(update=handed_over) if name in self._views else camera
            for name, camera in clicks.cameras.items()
        }
        self._keep(clicks.model_copy(update={"cameras": cameras, "georeference": georeference}))
        return self.state()

    def unsaved(self) -> bool:
        return bool(self._worked_out(self._clicks())[1])

    def overlay(self, cameras: list[str], window: Floats, size: tuple[int, int]) -> Pixels:
        """As of the newest state."""
        views = [(self._shown[n], self.pictures[n]) for n in cameras if n in self._shown]
        return overlay(views, self._scale or MapScale(0, 1), window, size)

    def _keep(self, clicks: Clicks) -> None:
        clicks.model_copy(update={"revision": clicks.revision + 1}).write(self.clicks_path)

    def _clicks_as_of(self, revision: int) -> Clicks:
        clicks = self._clicks()
        if clicks.revision != revision:
            raise InputError("the clicks were changed in another window. Reload this page.")
        return clicks

    def _clicks(self) -> Clicks:
        clicks = Clicks(map_name=self.map.name, map_hash=self.map.hash)
        if self.clicks_path.exists():
            kept = read_clicks(self.clicks_path)
            if kept.map_hash == self.map.hash:
                clicks = kept
            elif any(kept.scale.marks) or any(c.pairs or c.ignore for c in kept.cameras.values()):
                raise InputError(
                    f"{self.clicks_path} holds clicks on another map, then called "
                    f"{kept.map_name}. Give that map, or move the file away to start anew."
                )
        cameras = dict(clicks.cameras)
        for name, view in self._views.items():
            size = view.geometry.width, view.geometry.height
            cameras[name] = (
                cameras[name].resized(size) if name in cameras else CameraClicks(size=size)
            )
        return clicks.model_copy(update={"cameras": cameras})

    def _worked_out(self, clicks: Clicks) -> tuple[Json, Changes]:
        file = self._target.read()
        self._shown, changes = {}, Changes(file)
        try:
            self._scale, notice = scale_and_notice(clicks, self.map.size, file.origin)
            scale = {"metres_per_pixel": self._scale.metres_per_pixel}
            described: Json = scale | {"north_deg": self._scale.north_deg}
        except InputError as error:
            self._scale, notice, described = None, "", {"fault": str(error)}
        cameras = [self._camera(name, clicks.cameras[name], changes) for name in self._views]
        return {
            "file": str(self._target.path),
            "map_size": self.map.size,
            "max_points": MAX_POINTS,
            "clicks": clicks.model_dump(mode="json"),
            "scale": described,
            "cameras": cameras,
            "unsaved": bool(changes),
            "caveat": _caveat(cameras, clicks, changes),
            "notice": f"{notice} {changes.notice(self._views)}".strip(),
        }, changes

    def _camera(self, name: str, clicks: CameraClicks, changes: Changes) -> Json:
        before = self._before(name, changes.file)
        described: Json = {
            "name": name,
            "has_lens": before.lens is not None,
            "placed_before": before.calibrated,
            "ignore": [polygon.tolist() for polygon in before.ignore],
        }
        shown = before if before.calibrated and not clicks.pairs else None
        if self._scale and clicks.pairs:
            rows = [row for row, pair in enumerate(clicks.pairs) if pair.picture and pair.map]
            fit = self._fit(name, clicks, rows, self._scale)
            described |= {"fault": fit.fault, "advice": fit.advice}
            if shown := fit.geometry:
                described |= _residuals(fit, rows, self._scale)
                if not fit.fault:
                    changes.place(name, shown)
                    changes.origin = self._scale.origin
        if self._scale and shown:
            self._shown[name] = shown
            described["position"] = self._scale.pixels(shown.origin[:2]).tolist()
        if clicks.ignore is not None:
            polygons = tuple(np.array(corners) for corners in clicks.ignore if len(corners) > 2)
            changes.ignore(name, replace(before, ignore=polygons))
        return described

    def _before(self, name: str, file: CamerasFile) -> CameraGeometry:
        """The camera as the file has it now, or else as the recording has."""
        view = self._views[name].geometry
        filed = Site(file).geometry(name, 0).resized(view.width, view.height)
        return replace(filed if filed.calibrated else view, lens=view.lens, ignore=filed.ignore)

    def _fit(self, name: str, clicks: CameraClicks, rows: list[int], scale: MapScale) -> Fit:
        key = clicks.pairs, scale
        if name not in self._fits or self._fits[name][0] != key:
            pairs = [(clicks.pairs[row].picture, clicks.pairs[row].map) for row in rows]
            pixels = np.array(pairs, float).reshape(-1, 2, 2)
            points = GroundPoints(
                [f"point {row + 1}" for row in rows],
                pixels[:, 0],
                scale.places(pixels[:, 1]),
                max(_MAP_CLICK_PX * scale.metres_per_pixel, _MIN_PLACE_SIGMA_M),
            )
            self._fits[name] = key, fit_camera(self._views[name].geometry, points)
        return self._fits[name][1]


def _caveat(cameras: list[Json], clicks: Clicks, changes: Changes) -> str:
    """What a bare 'Saved' would hide."""
    begun = [camera["name"] for camera in cameras if clicks.cameras[camera["name"]].pairs]
    groups = {
        "Can't be saved": [name for name in begun if name not in changes.placed],
        "In doubt": [camera["name"] for camera in cameras if camera.get("advice")],
    }
    return " ".join(f"{word}: {', '.join(names)}." for word, names in groups.items() if names)


def _residuals(fit: Fit, rows: list[int], scale: MapScale) -> Json:
    """By the pair's number. Each half holds where the other half lands."""
    columns = fit.appearances, scale.pixels(fit.landings), fit.misses_px, fit.misses_m
    names = "picture", "map", "px", "m"
    residuals = {
        row: {
            name: value.tolist() if np.isfinite(value).all() else None
            for name, value in zip(names, values, strict=True)
        }
        for row, *values in zip(rows, *columns, strict=True)
    }
    culprit = None if fit.culprit is None else rows[fit.culprit]
    return {"summary": "" if fit.fault else fit.summary, "residuals": residuals, "culprit": culprit}
