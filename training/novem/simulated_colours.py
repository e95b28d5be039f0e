"""Colour labels from the simulator, for data that has none."""

import colorsys
from collections.abc import Sequence

from reid_ros.models.preprocessing import cut_out
from reid_ros.simulation.renderer import Renderer
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.timeline import Exposure, Timeline
from training.data.records import Record
from training.progress import with_bar

# Each name, and the hue in degrees at which it ends.
_HUES = (("red", 12), ("orange", 42), ("yellow", 70), ("green", 170), ("blue", 280), ("red", 360))
_MIN_WIDTH_PX = 32


def colour_name(bgr: Sequence[float]) -> str:
    hue, _, value = colorsys.rgb_to_hsv(*reversed(bgr))
    if max(bgr) - min(bgr) < 30:
        return "black" if value < 85 else "grey" if value < 200 else "white"
    name = next(name for name, end in _HUES if 360 * hue <= end)
    return "brown" if name == "orange" and (value < 150 or min(bgr) > value / 2) else name


def simulated_colours(scenes: int) -> list[Record]:
    """The vehicles in one moment of each of so many intersections, as four cameras see them."""
    records = []
    for seed in with_bar(range(scenes), "simulating", scenes):
        timeline = Timeline(Scenario(seed, vehicles=30, twin_share=0, seconds=0.2))
        renderer = Renderer(timeline)
        for event in timeline.events():
            if not isinstance(event, Exposure):
                continue
            seen, camera = event.sightings, event.camera.name
            kept = seen.clear & (seen.boxes[:, 2] >= _MIN_WIDTH_PX)
            crops = cut_out(renderer.render(event), seen.boxes[kept])
            for row, crop in zip(seen.rows[kept], crops, strict=True):
                identity = f"simulated/{seed}/{event.snapshot.identities[row]}"
                labels = {"colour": colour_name(event.snapshot.designs[row].paint)}
                records.append(Record(f"{identity}/{camera}", crop.copy(), identity, labels=labels))
    return records
