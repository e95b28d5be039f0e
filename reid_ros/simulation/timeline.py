"""A scenario as it unfolds: every image's truth, the carriers' poses and the vehicles' places."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np
from scipy.spatial.transform import Rotation

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Bools, Floats
from reid_ros.simulation.placement import upright
from reid_ros.simulation.rig import Camera, place_cameras
from reid_ros.simulation.road import Road
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.sightings import Sightings, sight
from reid_ros.simulation.traffic import Snapshot, Traffic

START_NS = 1_700_000_000 * 10**9
_POSES_PER_FRAME = 5
_DRIFT_WAVES = 4
# A position error of a metre comes with this much error in heading.
_HEADING_DRIFT_RAD_PER_M = 0.005


@dataclass(frozen=True)
class Exposure:
    """One image."""

    stamp_ns: int
    camera: Camera
    true_geometry: CameraGeometry
    """On level ground: a slope tilts the whole site, which no picture shows."""
    geometry: CameraGeometry
    """As the camera publishes it."""
    snapshot: Snapshot
    sightings: Sightings


@dataclass(frozen=True)
class Odometry:
    """Each carrier's base in the map, as it publishes it."""

    stamp_ns: int
    poses: dict[str, Pose]


@dataclass(frozen=True)
class Census:
    """Every vehicle, once a frame, after the cameras have taken it."""

    stamp_ns: int
    snapshot: Snapshot


class Timeline:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.road = Road.holding(scenario.vehicles)
        self.cameras = place_cameras(scenario, self.road)
        self.region_radius_m = self.road.reach_m - 14
        self.tilt = Pose(
            np.zeros(3), Rotation.from_euler("y", -np.arctan(scenario.slope)).as_matrix()
        )
        """The level ground's frame in the map."""
        self._traffic = Traffic(scenario, self.road)
        names = [camera.carrier for camera in self.cameras if camera.carrier]
        self.carriers = dict(zip(names, self._traffic.carriers, strict=True))
        rng = np.random.default_rng([scenario.seed, 2])
        self._drifts = {name: rng.random((2, 3, _DRIFT_WAVES)) for name in names}

    def events(self) -> Iterator[Exposure | Odometry | Census]:
        """In the order of their stamps. A timeline runs once, and keeps nothing of its past."""
        frames, period_s = self.scenario.frames, 1 / self.scenario.rate_hz

        def clock(source: int, start_s: float, per_frame: int = 1) -> Iterator[tuple[int, int]]:
            start_ns, step_ns = round(start_s * 1e9), round(period_s * 1e9 / per_frame)
            return zip(
                range(start_ns, start_ns + frames * per_frame * step_ns, step_ns), repeat(source)
            )

        odometry, census = -1, len(self.cameras)
        clocks = [clock(index, camera.phase_s) for index, camera in enumerate(self.cameras)]
        clocks.append(clock(census, max(camera.phase_s for camera in self.cameras)))
        if self.carriers:
            clocks.append(clock(odometry, 0, _POSES_PER_FRAME))
        for time_ns, source in heapq.merge(*clocks):
            stamp_ns, snapshot = START_NS + time_ns, self._traffic.at(time_ns / 1e9)
            if source == odometry:
                poses = {name: self._published(name, snapshot, stamp_ns) for name in self.carriers}
                yield Odometry(stamp_ns, poses)
            elif source == census:
                yield Census(stamp_ns, snapshot)
            else:
                yield self._exposure(self.cameras[source], snapshot, stamp_ns)

    def map_points(self, snapshot: Snapshot) -> Floats:
        """(N, 2) the vehicles' centres."""
        return snapshot.places[:, :2] @ self.tilt.rotation[:2, :2].T

    def in_region(self, snapshot: Snapshot) -> Bools:
        return np.asarray(np.hypot(*self.map_points(snapshot).T) <= self.region_radius_m)

    def _exposure(self, camera: Camera, snapshot: Snapshot, stamp_ns: int) -> Exposure:
        true = CameraGeometry(self.scenario.width, self.scenario.height, camera.lens, camera.mount)
        published = replace(true, pose=self.tilt @ camera.mount)
        if carrier := camera.carrier:
            true = replace(true, pose=upright(*self._place(carrier, snapshot)) @ camera.mount)
            pose = self._published(carrier, snapshot, stamp_ns) @ camera.mount
            published = replace(published, pose=pose, carrier=carrier)
        sightings = sight(snapshot, true, self.carriers.get(camera.carrier))
        return Exposure(stamp_ns, camera, true, published, snapshot, sightings)

    def _place(self, carrier: str, snapshot: Snapshot) -> Floats:
        return np.asarray(snapshot.places[snapshot.identities == self.carriers[carrier]][0])

    def _published(self, carrier: str, snapshot: Snapshot, stamp_ns: int) -> Pose:
        phases, paces = self._drifts[carrier]
        cycles = phases + (stamp_ns - START_NS) / 1e9 / (30 + 90 * paces)
        drift = np.sin(2 * np.pi * cycles).sum(1) / np.sqrt(_DRIFT_WAVES)
        error = self.scenario.pose_noise_m * drift * (1, 1, _HEADING_DRIFT_RAD_PER_M)
        return self.tilt @ upright(*(self._place(carrier, snapshot) + error))
