"""What a detector would report of a scenario, without drawing it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats, Ints
from reid_ros.core.boxes import clipped, corners, from_corners
from reid_ros.labels import LABELS
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.timeline import Exposure, Timeline

FALSE_BOX = -1
_FALSE_BOXES_PER_IMAGE = 0.05
_EDGE_NOISE_SHARE, _EDGE_NOISE_PX = 0.02, 0.7


@dataclass(frozen=True)
class NoisyBoxes:
    """One image's detections."""

    camera: str
    stamp_ns: int
    geometry: CameraGeometry
    boxes: Floats
    scores: Floats
    labels: Ints
    """Indices into LABELS."""
    identities: Ints
    """The truth: each box's vehicle, or FALSE_BOX."""


def noisy_boxes(scenario: Scenario) -> Iterator[NoisyBoxes]:
    """Every image in the order of stamps, with the boxes that `write_scene` would write."""
    for event in Timeline(scenario).events():
        if isinstance(event, Exposure):
            yield detect(event, scenario.seed)


def detect(exposure: Exposure, seed: int) -> NoisyBoxes:
    rng = np.random.default_rng([seed, exposure.stamp_ns, *exposure.camera.name.encode()])
    seen, width, height = exposure.sightings, exposure.geometry.width, exposure.geometry.height
    ease = np.interp(seen.visible, (0.3, 0.7), (0, 1))
    ease *= np.interp(seen.boxes[:, 3] / height, (0.015, 0.03), (0, 1))
    found = rng.random(len(ease)) < 0.97 * ease
    boxes, rows = seen.boxes[found], seen.rows[found]
    spread = _EDGE_NOISE_PX + _EDGE_NOISE_SHARE * np.tile(boxes[:, 2:], 2)
    boxes = from_corners(corners(boxes) + rng.normal(0, spread))
    labels = [LABELS.index(exposure.snapshot.designs[row].label) for row in rows]

    ghosts = rng.poisson(_FALSE_BOXES_PER_IMAGE)
    false = rng.uniform((0, 0.35, 0.03, 0.04), (0.9, 0.9, 0.09, 0.1), (ghosts, 4))
    boxes = clipped(np.vstack([boxes, false * (width, height, width, height)]), width, height)
    scores = 1 - 0.3 * rng.random(len(boxes)) * np.append(1.2 - ease[found], np.ones(ghosts))
    kept = boxes[:, 2:].min(1) >= 2
    return NoisyBoxes(
        exposure.camera.name,
        exposure.stamp_ns,
        exposure.geometry,
        boxes[kept].round(1),
        scores[kept].round(3),
        np.array(labels + [0] * ghosts, np.int64)[kept],
        np.append(exposure.snapshot.identities[rows], np.full(ghosts, FALSE_BOX))[kept],
    )
