"""The cameras file that a calibration goes into. Its other content and its comments stay."""

import shutil
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from reid_ros.atomic_file import atomic_file
from reid_ros.calibration.changes import Changes, Fields
from reid_ros.cameras.cameras_file import CamerasFile, read_cameras_file
from reid_ros.errors import InputError


class TargetFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._backed_up = False

    def read(self) -> CamerasFile:
        return read_cameras_file(self.path if self._has_content() else None)

    def apply(self, changes: Changes) -> None:
        """What the file held before this run is kept beside it, with .bak added to its name."""
        if not changes:
            return
        yaml = YAML()
        yaml.preserve_quotes, yaml.width = True, 200
        existed = self._has_content()
        content = yaml.load(self.path) if existed else CommentedMap(frame="map", cameras={})
        if changes.origin and not changes.file.origin:
            origin = CommentedMap(changes.origin.model_dump())
            origin.fa.set_flow_style()
            content.insert(list(content).index("cameras"), "origin", origin)
        # A camera called 01 is a number to this library.
        keys = dict(zip(changes.file.cameras, content["cameras"], strict=True))
        for name, fields in changes.cameras.items():
            key = keys.get(name, name)
            content["cameras"][key] = _edited(content["cameras"].get(key, CommentedMap()), fields)
        try:
            with atomic_file(self.path.resolve()) as draft:
                yaml.dump(content, draft)
                read_cameras_file(draft)
                if existed:
                    shutil.copymode(self.path, draft)
                    if not self._backed_up:
                        shutil.copy(self.path, f"{self.path}.bak")
        except OSError as error:
            raise InputError(f"can't write {self.path}: {error.strerror}.") from None
        self._backed_up = True

    def _has_content(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0


def _edited(entry: Any, fields: Fields) -> Any:
    if entry.anchor.value or entry.merge:
        # Other cameras share it.
        entry = CommentedMap(entry.items())
    for key, value in fields.items():
        if value is None:
            del entry[key]
        elif isinstance(value, list):
            entry[key] = CommentedSeq(value)
            entry[key].fa.set_flow_style()
        else:
            entry[key] = value
    return entry
