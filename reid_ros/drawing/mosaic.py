"""Every camera in one picture, so that a layout needs no camera's name."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.drawing.annotation import annotated
from reid_ros.drawing.captions import write_caption
from reid_ros.fusion.moment import Observations

_WIDTH, _HEIGHT = 640, 360
_NAME_HEIGHT = 13
_LIVE_BGR, _DEAD_BGR = (40, 40, 40), (40, 40, 200)


class Mosaic:
    def __init__(self) -> None:
        self._tiles: dict[str, Pixels] = {}

    def put(
        self, camera: str, picture: Pixels, seen: Observations, ignored: Sequence[Floats] = ()
    ) -> None:
        scale = min(_WIDTH / picture.shape[1], _HEIGHT / picture.shape[0])
        self._tiles[camera] = annotated(picture, seen, ignored, scale)

    def picture(self, cameras: Sequence[str], live: Collection[str]) -> Pixels:
        """A tile for each of `cameras`, in rows. The tiles of all others are forgotten."""
        self._tiles = {name: tile for name, tile in self._tiles.items() if name in cameras}
        columns = math.ceil(math.sqrt(len(cameras)))
        rows = math.ceil(len(cameras) / columns)
        whole = np.zeros((rows * _HEIGHT, columns * _WIDTH, 3), np.uint8)
        for index, name in enumerate(cameras):
            row, column = divmod(index, columns)
            cell = whole[row * _HEIGHT :, column * _WIDTH :][:_HEIGHT, :_WIDTH]
            if (tile := self._tiles.get(name)) is not None:
                top, left = (_HEIGHT - tile.shape[0]) // 2, (_WIDTH - tile.shape[1]) // 2
                place = cell[top:, left:][: tile.shape[0], : tile.shape[1]]
                place[:] = tile if name in live else tile // 3
            text, bgr = (name, _LIVE_BGR) if name in live else (f"{name}: not live", _DEAD_BGR)
            write_caption(cell, text, 0, _HEIGHT, _NAME_HEIGHT, bgr)
        return whole
