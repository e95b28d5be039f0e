"""The cameras file that a calibration goes into. Its other content and its comments stay."""

import logging
import shutil
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

from reid_ros.atomic_file import atomic_file
from reid_ros.calibration.changes import Changes, Fields
from reid_ros.cameras.calibration_yaml import is_calibration
from reid_ros.cameras.cameras_file import CamerasFile, read_cameras_file
from reid_ros.errors import InputError
from reid_ros.yaml_file import read_yaml

_log = logging.getLogger(__name__)


class TargetFile:
    """Until it exists, it reads as the `seed`, which is any that `--cameras` takes."""

    def __init__(self, path: Path, seed: Path | None = None) -> None:
        self.path, self._seed = path, seed
        self._backed_up = False
        if path.is_dir() or (self._has_content() and is_calibration(read_yaml(path))):
            raise InputError(
                f"{path} is no cameras file. Give lenses with --cameras, and a file with --out."
            )
        if seed and self._has_content() and seed.resolve() != path.resolve():
            _log.warning("%s exists, so it is continued, and %s is not read.", path, seed)

    def read(self) -> CamerasFile:
        return read_cameras_file(self.path if self._has_content() else self._seed)

    def apply(self, changes: Changes) -> None:
        """What the file held before this run is kept beside it, with .bak added to its name."""
        if not changes:
            return
        existed = self._has_content()
        try:
            with atomic_file(self.path.resolve()) as draft:
                if existed:
                    shutil.copy(self.path, draft)
                else:
                    changes.file.write(draft)
                _edit(draft, changes)
                read_cameras_file(draft)
                if existed and not self._backed_up:
                    shutil.copy(self.path, f"{self.path}.bak")
        except OSError as error:
            raise InputError(f"can't write {self.path}: {error.strerror}.") from None
        except YAMLError:
            raise InputError(
                f"{self.path} can be read, but not edited as YAML 1.2. Put its cameras' names in "
                "quotes, or give it as --cameras with a new --out."
            ) from None
        self._backed_up = True

    def _has_content(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0


def _edit(path: Path, changes: Changes) -> None:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 200
    content = yaml.load(path)
    if changes.origin and not changes.file.origin:
        origin = CommentedMap(changes.origin.model_dump())
        origin.fa.set_flow_style()
        content.insert(list(content).index("cameras"), "origin", origin)
    cameras = content["cameras"]
    cameras.fa.set_block_style()
    # A camera called 01 is a number to this library.
    keys = dict(zip(changes.file.cameras, cameras, strict=True))
    for name, fields in changes.cameras.items():
        key = keys.get(name, name)
        cameras[key] = _edited(cameras.get(key, CommentedMap()), fields)
    yaml.dump(content, path)


def _edited(entry: Any, fields: Fields) -> Any:
    if entry.anchor.value or entry.merge:
        # Other cameras share it.
        shared, entry = entry, CommentedMap(entry.items())
        entry.ca.items.update(shared.ca.items)
    entry.fa.set_block_style()
    for key, value in fields.items():
        if value is None:
            del entry[key]
        elif isinstance(value, list):
            entry[key] = CommentedSeq(value)
            entry[key].fa.set_flow_style()
        else:
            entry[key] = value
    return entry
