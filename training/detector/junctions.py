"""Whole pictures of simulated junctions, whose queues and empty backgrounds have exact labels."""

import numpy as np

from reid_ros.labels import LABELS
from reid_ros.simulation.renderer import Renderer
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.timeline import Exposure, Timeline
from training.detector.labels import Labels
from training.detector.picture_sets import Example
from training.progress import with_bar

# The demo, the tests and the benchmarks use smaller seeds.
_SEEDS = 10**6, 10**9
_MIN_VISIBLE = 0.45


def render_junctions(count: int, rng: np.random.Generator) -> list[Example]:
    """Twelve pictures of each of `count` junctions."""
    examples = []
    for _ in with_bar(range(count), "rendering junctions", count):
        seed, vehicles = int(rng.integers(*_SEEDS)), int(rng.integers(8, 45))
        scenario = Scenario(seed, 4, 2, vehicles, seconds=20, rate_hz=0.1, width=960, height=540)
        renderer = Renderer(timeline := Timeline(scenario))
        shots = (event for event in timeline.events() if isinstance(event, Exposure))
        examples += [Example(renderer.render(shot), (960, 540), _labels(shot)) for shot in shots]
    return examples


def _labels(exposure: Exposure) -> Labels:
    seen, designs = exposure.sightings, exposure.snapshot.designs
    labels = np.array([LABELS.index(designs[row].label) for row in seen.rows], np.int64)
    return Labels(seen.boxes, labels, (seen.visible >= _MIN_VISIBLE).astype(float))
