"""The large detector's boxes on still pictures. Each picture is detected once, and cached."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from reid_ros.atomic_file import atomic_file
from reid_ros.cache import cache_folder
from reid_ros.cameras.decoding import CorruptImageError, decode_encoded
from reid_ros.core.arrays import Floats32
from reid_ros.errors import InputError
from reid_ros.models.bundle import LARGE, read_bundle
from reid_ros.models.runtime import Cores, Device, Runner, load_runner
from reid_ros.prefetch import core_count, prefetched
from training.progress import with_bar

# Near road users are found about as well in a quarter of the pixels, and so of the time.
_NEAR_SIZE = {"width": 512, "height": 320}
_MAX_STREAMS = 8


class Teacher:
    def __init__(self, device: Device) -> None:
        self._model, self._device = read_bundle(LARGE)["detector"], device
        self._streams = min(core_count(), _MAX_STREAMS) if device == "cpu" else 1

    def outputs(self, paths: Sequence[Path], near: bool, title: str) -> list[Floats32]:
        """For each picture, the network's (queries, 10) output."""
        size = self._model.card.preprocessing
        assert size is not None
        size = size.model_copy(update=_NEAR_SIZE) if near else size
        folder = cache_folder() / f"boxes_{self._model.hash}_{size.width}"
        files = [folder / f"{hashlib.sha256(p.read_bytes()).hexdigest()[:16]}.npy" for p in paths]
        new = {file: path for file, path in zip(files, paths, strict=True) if not file.exists()}
        if new:
            runner = self._runner

            def detect(file: Path) -> None:
                try:
                    picture = decode_encoded(new[file].read_bytes())
                except CorruptImageError as error:
                    raise InputError(f"{new[file]} can't be read: {error}.") from None
                with atomic_file(file) as draft, draft.open("wb") as stream:
                    np.save(stream, runner(size.batch([picture]))[0])

            list(with_bar(prefetched(detect, new, self._streams), title, len(new)))
        return [np.load(file) for file in files]

    @cached_property
    def _runner(self) -> Runner:
        return load_runner(self._model, self._device, Cores(streams=self._streams))
