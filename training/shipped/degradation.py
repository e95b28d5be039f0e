"""Makes a clean picture look like a detector's crop from a cheap, distant camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import corners, from_corners

_LEVELS = np.linspace(0, 1, 256)[:, None]
_GRAIN = np.random.default_rng(0).normal(0, 1, (640, 640, 3)).astype(np.float32)


@dataclass(frozen=True)
class Flaws:
    """What one camera does to one vehicle. They stay the same along a track."""

    tones: Pixels
    """(256, 1, 3) exposure, white balance, gamma and haze, as a look-up table."""
    saturation: float
    detail: tuple[float, float]
    """The share of the resolution that survives, across and down."""
    sharpening: float
    grain: float

    @staticmethod
    def random(rng: np.random.Generator, colour: float, blur: float) -> "Flaws":
        """`colour` and `blur` are strengths: 0 changes nothing, and 1 is a bad camera."""
        warmth = colour * rng.normal(-0.11, 0.14)
        cast = np.exp(np.array([-warmth, 0, warmth]) + colour * rng.normal(0, 0.03, 3))
        haze = colour * rng.uniform(0, 0.33)
        exposure = np.exp(colour * rng.normal(0, 0.24))
        tones = (haze + (1 - haze) * _LEVELS ** np.exp(colour * rng.normal(0, 0.17))) * cast
        detail = np.exp(-blur * (rng.uniform(0.4, 1.7) + rng.uniform(0, (0.3, 0.6))))
        return Flaws(
            (255 * tones * exposure).clip(0, 255).astype(np.uint8)[:, None],
            1 + colour * rng.uniform(-0.45, 0.2),
            (detail[0], detail[1]),
            blur * max(rng.uniform(-0.5, 1.3), 0),
            rng.uniform(0, 2 + 3 * blur),
        )

    def apply(self, picture: Pixels, rng: np.random.Generator) -> Pixels:
        height, width = picture.shape[:2]
        across, down = (
            max(round(n * d), 6) for n, d in zip((width, height), self.detail, strict=True)
        )
        mix = self.saturation * np.eye(3) + (1 - self.saturation) / 3
        small = cv2.resize(picture, (across, down), interpolation=cv2.INTER_AREA)
        small = cv2.LUT(cv2.transform(small, mix), self.tones).astype(np.float32)
        top, left = rng.integers(0, (len(_GRAIN) - down, len(_GRAIN) - across))
        small += self.grain * _GRAIN[top : top + down, left : left + across]
        soft = cv2.GaussianBlur(small, (5, 5), 1.2)
        small = cv2.addWeighted(small, 1 + self.sharpening, soft, -self.sharpening, 0)
        large = cv2.resize(small, (width, height), interpolation=cv2.INTER_CUBIC)
        return np.asarray(large.clip(0, 255).astype(np.uint8))


def jittered(box: Floats, rng: np.random.Generator, spread: float) -> Floats:
    """Looser or tighter by about `spread` of its size, and now and then cut off on one side."""
    inward = rng.normal(0.6 * spread, 0.8 * spread) + rng.normal(0, spread, 4)
    if rng.random() < 2 * spread:
        inward[rng.integers(4)] += rng.uniform(0.1, 0.35)
    moves = inward.clip(-0.2, 0.4) * (1, 1, -1, -1) * np.tile(box[2:], 2)
    return np.asarray(from_corners(corners(box[None]) + moves)[0])


def sampled(picture: Pixels, box: Floats, size: tuple[int, int], flip: bool = False) -> Pixels:
    """The box stretched to (width, height). It may reach beyond the picture."""
    steps = box[2:] / size
    x, y = box[:2] + steps / 2 - 0.5
    warp = np.array([[steps[0], 0, x], [0, steps[1], y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(picture, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.flip(crop, 1) if flip else crop)


def obstruct(picture: Pixels, rng: np.random.Generator, widest_px: float) -> None:
    """Draws something like a pole across it."""
    ends = (rng.uniform(-0.2, 1.2, (2, 2)) * picture.shape[1::-1]).astype(int).tolist()
    colour = (rng.uniform(30, 220) + rng.normal(0, 10, 3)).tolist()
    cv2.line(picture, ends[0], ends[1], colour, 1 + int(rng.uniform(0, widest_px)))
