"""What each fixed camera sees without its traffic."""

from collections.abc import Sequence

import cv2
import numpy as np

from reid_ros.cameras.background import median_picture
from reid_ros.core.arrays import Floats, Pixels
from reid_ros.models.preprocessing import cut_out
from training.adapt.teacher import Shot

_PICTURES = 21
_CHANGED_LEVELS = 22


class Backgrounds:
    def __init__(self, shots: Sequence[Shot]) -> None:
        self.pictures: dict[str, Pixels] = {}
        carried = {shot.frame.camera for shot in shots if shot.report.geometry.carrier}
        for camera in sorted({shot.frame.camera for shot in shots} - carried):
            own = [shot.picture for shot in shots if shot.frame.camera == camera]
            spread = own[:: -(-len(own) // _PICTURES)]
            self.pictures[camera] = median_picture(spread)

    def changed(self, shot: Shot, box: Floats) -> Pixels | None:
        """(H, W) 1 where the box differs from the background. None for a moving camera."""
        if shot.frame.camera not in self.pictures:
            return None
        now, usual = (
            cut_out(picture, box[None])[0]
            for picture in (shot.picture, self.pictures[shot.frame.camera])
        )
        return np.asarray(cv2.absdiff(now, usual).max(axis=2) > _CHANGED_LEVELS, np.uint8)
