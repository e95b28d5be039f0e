"""From the folders that the settings name to pictures with complete labels."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reid_ros.cameras.decoding import decode_encoded, decode_reduced, is_jpeg
from reid_ros.core.arrays import Pixels
from reid_ros.errors import InputError
from reid_ros.labels import label_of
from training.data.box_folders import AnnotatedPicture, pictures_in, read_boxes, unannotated
from training.detector.labels import ANY_VEHICLE, Labels
from training.detector.pseudo_labels import completed
from training.detector.settings import PictureSet
from training.detector.teacher import Teacher
from training.progress import say

_HELD_OUT, _MIN_HELD_OUT = 0.03, 20


@dataclass(frozen=True)
class Example:
    source: Path | Pixels
    size: tuple[int, int]
    labels: Labels
    aspect: float | None = None
    """The true width over height, if the picture was stretched."""

    def picture(self, scale: float = 1.0) -> Pixels:
        """It may be smaller than `size`, down to `scale` times that."""
        if not isinstance(self.source, Path):
            return self.source
        content = self.source.read_bytes()
        if not is_jpeg(content):
            return decode_encoded(content)
        width, height = (max(round(side * scale), 1) for side in self.size)
        return decode_reduced(content, (width, height))[0]


@dataclass(frozen=True)
class Split:
    learnt: list[Example]
    held_out: list[Example]


def read_set(data: Path, chosen: PictureSet, teacher: Teacher) -> Split:
    folder = data / chosen.folder
    paths = [path for path in pictures_in(folder) if not any(map(path.match, chosen.exclude))]
    paths = sorted(paths, key=lambda path: (_shuffled(path.name), path))[: chosen.pictures]
    if not paths:
        raise InputError(f"{folder}: `exclude` leaves none of its pictures.")
    if chosen.own_labels:
        pictures = read_boxes(folder, paths, chosen.names)
    else:
        pictures = [unannotated(path) for path in paths]
    counts = Counter(name for picture in pictures for name in picture.names)
    codes = {name: _code(chosen.classes.get(name, name)) for name in counts}
    if unknown := ", ".join(repr(name) for name, code in codes.items() if code is None):
        advice = "Say what they mean under `classes` in the set's entry."
        if all(code is None for code in codes.values()):
            raise InputError(f"{folder}: none of its classes is a road user: {unknown}. {advice}")
        say(f"{folder}: boxes of these classes are ignored: {unknown}. {advice}")
    annotated = sum(picture.annotated for picture in pictures)
    say(f"{folder}: {len(pictures)} pictures, {annotated} of them with labels of their own.")
    outputs = teacher.outputs(paths, chosen.near, f"labelling {folder.name}")
    split, held = Split([], []), _held_out(paths)
    for picture, output in zip(pictures, outputs, strict=True):
        labels = completed(_given(picture, codes), output, picture.size)
        part = split.held_out if _original(picture.path) in held else split.learnt
        part.append(Example(picture.path, picture.size, labels, chosen.aspect))
    return split


def _shuffled(name: str) -> str:
    """Sorting by this gives the same random order on every machine."""
    return hashlib.sha256(name.encode()).hexdigest()


def _original(path: Path) -> str:
    """The same for a picture's augmented copies, as Roboflow names them."""
    return path.name.partition(".rf.")[0]


def _held_out(paths: list[Path]) -> set[str]:
    originals = sorted(set(map(_original, paths)), key=_shuffled)
    least = min(_MIN_HELD_OUT, len(originals) // 5)
    return set(originals[: max(round(_HELD_OUT * len(originals)), least)])


def _code(name: str) -> int | None:
    return ANY_VEHICLE if name.lower() == "vehicle" else label_of(name)


def _given(picture: AnnotatedPicture, codes: dict[str, int | None]) -> Labels | None:
    if not picture.annotated:
        return None
    known = [codes[name] for name in picture.names]
    labels = np.array([ANY_VEHICLE if code is None else code for code in known], np.int64)
    return Labels(picture.boxes, labels, np.array([code is not None for code in known], float))
