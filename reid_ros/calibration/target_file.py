"""The cameras file that a calibration goes into. Its other content and its comments stay."""

import logging
import shutil
from pathlib import Path

from yaml import YAMLError

from reid_ros.atomic_file import atomic_file
from reid_ros.calibration.changes import Changes
from reid_ros.calibration.yaml_edit import with_value, without
from reid_ros.cameras.calibration_yaml import is_calibration
from reid_ros.cameras.cameras_file import CameraEntry, CamerasFile, read_cameras_file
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
                # It may hold passwords, so the mode comes before the content.
                draft.touch(0o600 if any(e.url for e in changes.file.cameras.values()) else 0o666)
                if existed:
                    shutil.copymode(self.path, draft)
                old = self.path.read_bytes().decode() if existed else ""
                text = old.replace("\r\n", "\n") if existed else _written_out(changes.file)
                newline = "\r\n" if "\r\n" in old else "\n"
                draft.write_text(_edited(text, changes), encoding="utf-8", newline=newline)
                if not _holds(draft, changes):
                    raise YAMLError
                if existed and not self._backed_up:
                    shutil.copy(self.path, f"{self.path}.bak")
        except OSError as error:
            raise InputError(f"can't write {self.path}: {error.strerror}.") from None
        except (YAMLError, UnicodeError, LookupError):
            raise InputError(
                f"{self.path} can be read, but not edited in the form that it is written in. "
                "Give it as --cameras, with a new --out."
            ) from None
        self._backed_up = True

    def _has_content(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0


def _written_out(file: CamerasFile) -> str:
    """Unlike `CamerasFile.write`, with the streams' addresses."""
    content = file.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    for name, entry in file.cameras.items():
        if entry.url:
            fields = content["cameras"][name]
            content["cameras"][name] = {"url": entry.url.get_secret_value(), **fields}
    text = ""
    for key, value in content.items():
        text = with_value(text, [key], value)
    return text


def _edited(text: str, changes: Changes) -> str:
    if changes.origin != changes.file.origin:
        origin = changes.origin and changes.origin.model_dump()
        text = with_value(text, ["origin"], origin) if origin else without(text, ["origin"])
    for name, fields in changes.cameras.items():
        for key, value in fields.items():
            if value is None:
                text = without(text, ["cameras", name, key], CameraEntry.model_fields[key].default)
            else:
                text = with_value(text, ["cameras", name, key], value)
    return text


def _holds(path: Path, changes: Changes) -> bool:
    """Whether the file reads as the old one with these changes, and no others."""
    file = read_cameras_file(path)
    wanted = {name: dict(entry) for name, entry in changes.file.cameras.items()}
    for name, fields in changes.cameras.items():
        merged = wanted.get(name, {}) | fields
        given = {key: value for key, value in merged.items() if value}
        wanted[name] = dict(CameraEntry.model_validate(given))
    found = {name: dict(entry) for name, entry in file.cameras.items()}
    return (file.origin, found) == (changes.origin, wanted)
