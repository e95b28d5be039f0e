"""What a calibration changes in the cameras file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reid_ros.calibration.views import View
from reid_ros.cameras.cameras_file import CameraEntry, CamerasFile, Origin
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats

Fields = dict[str, Any]


@dataclass
class Changes:
    file: CamerasFile
    origin: Origin | None = field(init=False)
    """What the file is to have."""
    cameras: dict[str, Fields] = field(default_factory=dict)
    """Only the fields that differ from the file's. None removes one."""
    placed: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.origin = self.file.origin

    def __bool__(self) -> bool:
        return bool(self.cameras) or self.origin != self.file.origin

    def place(self, name: str, geometry: CameraGeometry) -> None:
        """The geometry's heights count from the ground."""
        self.placed.add(name)
        entry, geometry = self._sized(name, geometry)
        fields: Fields = {}
        if geometry.homography is not None:
            scale = geometry.homography[2] @ (geometry.width / 2, geometry.height, 1)
            # Coordinates of UTM size need this many digits.
            values = (geometry.homography / scale).ravel()
            fields["homography"] = [float(f"{value:.13g}") for value in values]
        else:
            assert geometry.lens is not None
            assert geometry.pose is not None
            if not (entry and entry.k):
                lens = geometry.lens
                fields |= {"k": _rounded(lens.k.ravel(), 6), "distortion_model": lens.model}
                fields["d"] = list(lens.d[:8])
            place = np.add(geometry.pose.translation, (0, 0, self.file.ground_height))
            fields["translation"] = _rounded(place, 4)
            fields["rotation_xyzw"] = _rounded(geometry.pose.quaternion, 8)
        for other in ("homography", "translation", "rotation_xyzw"):
            fields.setdefault(other, None)
        self._set(name, geometry, fields)

    def ignore(self, name: str, geometry: CameraGeometry) -> None:
        """Takes the geometry's polygons."""
        entry, geometry = self._sized(name, geometry)
        polygons = [_rounded(polygon, 1) for polygon in geometry.ignore]
        if polygons or (entry and entry.ignore):
            self._set(name, geometry, {"ignore": polygons or None})

    def notice(self, views: Mapping[str, View]) -> str:
        """Names the cameras that may be left behind in another map."""
        before = {name for name, e in self.file.cameras.items() if e.pose or e.homography}
        before |= {name for name, view in views.items() if view.geometry.calibrated}
        if not self.placed or not (others := sorted(before - self.placed)):
            return ""
        return (
            f"Left where they were: {', '.join(others)}. Place them too, unless their old map "
            "had the same zero and north as this one."
        )

    def _sized(self, name: str, at: CameraGeometry) -> tuple[CameraEntry | None, CameraGeometry]:
        """An entry keeps its size, since its other fields are in those pixels."""
        entry = self.file.cameras.get(name)
        return entry, at.resized(entry.width, entry.height) if entry and entry.width else at

    def _set(self, name: str, geometry: CameraGeometry, fields: Fields) -> None:
        entry = self.file.cameras.get(name)
        old = entry.model_dump(mode="json", exclude_unset=True) if entry else {}
        fields = {"width": geometry.width, "height": geometry.height, **fields}
        if changed := {key: value for key, value in fields.items() if value != old.get(key)}:
            self.cameras.setdefault(name, {}).update(changed)


def _rounded(values: Floats, digits: int) -> Any:
    return (values.round(digits) + 0.0).tolist()
