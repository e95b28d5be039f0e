"""Augments a picture with night, rain, and a cheap camera's flaws."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from reid_ros.core.arrays import Floats, Floats32, Pixels
from training.shipped.degradation import Flaws

_LEVELS = np.linspace(0, 1, 256)[:, None]


def in_random_conditions(picture: Pixels, rng: np.random.Generator) -> Pixels:
    if rng.random() < 0.3:
        picture = np.asarray(cv2.transform(picture, recolouring(rng, 0.2)), np.uint8)
    if rng.random() < 0.07:
        picture = _at_night(picture, rng)
    if rng.random() < 0.06:
        picture = _in_rain(picture, rng)
    if rng.random() < 0.55:
        flaws = Flaws.random(rng, rng.uniform(0, 1), max(rng.uniform(-0.3, 0.65), 0))
        picture = flaws.apply(picture, rng)
    if rng.random() < 0.04:
        picture = np.asarray(cv2.transform(picture, np.full((3, 3), 1 / 3)), np.uint8)
    if rng.random() < 0.25:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 70))]
        jpeg = cv2.imencode(".jpg", picture, quality)[1]
        picture = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
    return picture


def recolouring(rng: np.random.Generator, strength: float) -> Floats32:
    """(3, 3) turns the hue, and changes the tint and the brightness."""
    hue: Floats = Rotation.from_rotvec(np.full(3, rng.normal(0, 4 * strength))).as_matrix()
    gains = np.exp(rng.normal(-strength / 2, strength) + rng.normal(0, strength / 1.5, 3))
    return (gains[:, None] * hue).astype(np.float32)


def _at_night(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """Dark, under sodium or white lamps that glare."""
    tint = np.array([0.45, 0.8, 1]) ** rng.uniform(0, 1)
    tones = 255 * rng.uniform(0.4, 0.9) * tint * _LEVELS ** rng.uniform(1.1, 1.7)
    height, width = picture.shape[:2]
    glare = np.zeros((height // 4, width // 4, 3), np.uint8)
    for place in rng.integers(glare.shape[1::-1], size=(rng.integers(6), 2)).tolist():
        cv2.circle(glare, place, int(rng.integers(1, 4)), (255 * tint).tolist(), -1)
    halos = cv2.resize(cv2.GaussianBlur(glare, (0, 0), 1.2), (width, height))
    return np.asarray(cv2.add(cv2.LUT(picture, tones.astype(np.uint8)[:, None]), halos), np.uint8)


def _in_rain(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """Streaks in the air, and drops on the glass."""
    size, streaked = picture.shape[1::-1], picture.copy()
    starts = rng.integers(size, size=(rng.integers(30, 250), 1, 2))
    streaks = np.hstack([starts, starts + rng.integers((-6, 6), (7, 22))]).astype(np.int32)
    cv2.polylines(streaked, list(streaks), False, (225, 220, 215))
    drops = np.zeros(picture.shape[:2], np.uint8)
    for place in rng.integers(size, size=(rng.integers(8), 2)).tolist():
        cv2.circle(drops, place, int(rng.integers(5, 22)), (1,), -1)
    wet = cv2.addWeighted(picture, 0.7, streaked, 0.3, 0)
    return np.asarray(cv2.copyTo(cv2.blur(wet, (7, 7)), drops, wet), np.uint8)
