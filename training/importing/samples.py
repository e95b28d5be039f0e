"""Simulated pictures, for a user who gives none."""

from reid_ros.core.arrays import Pixels
from reid_ros.models.preprocessing import cut_out
from reid_ros.simulation.renderer import Renderer
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.timeline import Exposure, Timeline
from training.data.records import Record

_STREET = Scenario(seed=1, fixed_cameras=1, moving_cameras=0, seconds=0.2)
_TRAFFIC = Scenario(
    seed=1, moving_cameras=0, vehicles=30, twin_share=0, seconds=4, rate_hz=0.5,
    width=960, height=540,
)  # fmt: skip


def street_picture() -> Pixels:
    timeline = Timeline(_STREET)
    return Renderer(timeline).render(next(e for e in timeline.events() if isinstance(e, Exposure)))


def vehicle_crops() -> list[Record]:
    """A few dozen vehicles, as three cameras see them."""
    timeline = Timeline(_TRAFFIC)
    renderer, records = Renderer(timeline), []
    for shot in timeline.events():
        if isinstance(shot, Exposure):
            seen, camera = shot.sightings, shot.camera.name
            crops = cut_out(renderer.render(shot), seen.boxes[seen.clear])
            identities = map(str, shot.snapshot.identities[seen.rows[seen.clear]])
            records += [
                Record(f"{camera}/{shot.stamp_ns}/{identity}", crop, identity, camera)
                for crop, identity in zip(crops, identities, strict=True)
            ]
    return records
