"""Writes each camera's boxes as MOTChallenge text."""

from collections import OrderedDict, defaultdict
from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote

import numpy as np

from reid_ros.fusion.moment import Moment
from reid_ros.recordings.row_file import RowFile

# Far more images than a camera is ever ahead of the list.
_REMEMBERED = 4096


def mot_file(camera: str) -> str:
    """A camera's name may hold a slash."""
    return f"mot/{quote(camera, safe=' ')}.txt"


class MotWriter:
    def __init__(self, folder: Path, cameras: Collection[str]) -> None:
        self._files = {camera: RowFile(folder / mot_file(camera)) for camera in cameras}
        self._numbers = defaultdict[str, OrderedDict[int, int]](OrderedDict)

    def add_image(self, camera: str, stamp_ns: int, number: int) -> None:
        """`number` counts all of the camera's images from 1, as a video's frames are."""
        numbers = self._numbers[camera]
        numbers[stamp_ns] = number
        if len(numbers) > _REMEMBERED:
            numbers.popitem(last=False)

    def write(self, moment: Moment) -> None:
        for index, camera in enumerate(moment.cameras):
            seen = moment.observations[moment.observations.cameras == index]
            # The format counts frames and pixels from 1.
            rows = zip(
                [self._numbers[camera][stamp] for stamp in seen.stamps_ns.tolist()],
                seen.vehicle_ids.tolist(),
                *np.add(seen.boxes, (1, 1, 0, 0)).round(2).T.tolist(),
                seen.scores.round(4).tolist(),
                strict=True,
            )
            if camera in self._files:
                self._files[camera].write((*row, -1, -1, -1) for row in rows)

    def close(self) -> None:
        for file in self._files.values():
            file.close()
