"""Vehicles that follow each other through a crossroads with lights."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.simulation.design import Design, random_design
from reid_ros.simulation.road import LEFT, RIGHT, STRAIGHT, Road
from reid_ros.simulation.scenario import Scenario

_STEP_S = 0.1
_ACCELERATION, _BRAKING = 2.4, 3.0
_STANDING_GAP_M, _HEADWAY_S = 2.0, 0.9
_TURNING_SPEED = 5.5
_LONGEST_GREEN_S = 10.0
_STATE = np.dtype(
    [
        *[(name, np.int64) for name in ("identity", "arm", "lane", "turn")],
        *[(name, float) for name in ("travelled_m", "speed", "top_speed", "length_m")],
        *[(name, bool) for name in ("cleared", "carrier")],
    ]
)


@dataclass(frozen=True)
class Snapshot:
    identities: Ints
    designs: list[Design]
    places: Floats
    """(N, 3) x, y and heading."""


class Traffic:
    """The lights serve in turn: east-west ahead and right, east-west left, then north-south.

    A phase begins only when the junction is empty, so paths never cross.
    """

    def __init__(self, scenario: Scenario, road: Road) -> None:
        self._scenario, self._road = scenario, road
        self._rng = np.random.default_rng([scenario.seed, 0])
        self._state = np.zeros(0, _STATE)
        self._designs: dict[int, Design] = {}
        self._spawned = self._steps = self._phase = 0
        self._green_left_s = 0.0
        for _ in range(round((15 + road.arm_m / 3) / _STEP_S)):
            self._step()
        while (self._cars().sum()) < scenario.moving_cameras:
            self._step()
        # The cars that are about to cross have the most to see.
        remoteness = np.where(self._cars(), np.abs(self._state["travelled_m"] + 10), np.inf)
        chosen = remoteness.argsort()[: scenario.moving_cameras]
        self._state["carrier"][chosen] = True
        self.carriers: list[int] = self._state["identity"][chosen].tolist()
        """The identities of the cars with a camera, which turn around instead of leaving."""
        self._steps = 0

    def at(self, time_s: float) -> Snapshot:
        """Time may only go forward."""
        while (self._steps + 1) * _STEP_S <= time_s:
            self._step()
        state = self._state
        travelled = state["travelled_m"] + state["speed"] * (time_s - self._steps * _STEP_S)
        return Snapshot(
            state["identity"].copy(),
            [self._designs[identity] for identity in state["identity"].tolist()],
            self._road.places(state["arm"], state["lane"], state["turn"], travelled),
        )

    def _cars(self) -> Bools:
        return np.array([design.label == "car" for design in self._designs.values()], bool)

    def _past_junction_m(self) -> Floats:
        state = self._state
        crossings = self._road.crossings_m(state["lane"], state["turn"])
        return np.asarray(state["travelled_m"] - crossings)

    def _exits(self) -> Ints:
        return np.asarray((self._state["arm"] + 2 + self._state["turn"]) % 4)

    def _step(self) -> None:
        self._steps += 1
        self._state["travelled_m"] += self._state["speed"] * _STEP_S
        self._leave()
        if len(self._state) < self._scenario.vehicles:
            self._enter()
        self._drive(self._lights())

    def _leave(self) -> None:
        state, beyond = self._state, self._past_junction_m() - self._road.arm_m
        for row in np.flatnonzero((beyond > 0) & state["carrier"]):
            lane = state["lane"][row]
            u_turn_m = np.pi * self._road.offsets_m(lane)
            state["arm"][row] = self._exits()[row]
            state["turn"][row] = self._random_turn(lane)
            state["travelled_m"][row] = beyond[row] - u_turn_m - self._road.arm_m
            state["cleared"][row] = False
        gone = (beyond > 0) & ~state["carrier"]
        for identity in state["identity"][gone].tolist():
            del self._designs[identity]
        self._state = state[~gone]

    def _enter(self) -> None:
        rng, road, state = self._rng, self._road, self._state
        arm = int(rng.integers(4))
        lane = 0 if rng.random() < 0.2 else int(rng.integers(1, road.lanes))
        in_lane = state[(state["arm"] == arm) & (state["lane"] == lane)]
        room_m = (in_lane["travelled_m"] - in_lane["length_m"] / 2).min(initial=0) + road.arm_m
        if room_m < 15:
            return
        design = self._next_design()
        long = design.length_m > 6.5
        if long and lane == 0:
            return
        self._spawned += 1
        self._designs[self._spawned] = design
        top_speed = rng.uniform(7, 9) if long else rng.uniform(8.5, 12)
        speed = min(top_speed, np.sqrt(_BRAKING * (room_m - design.length_m)))
        route = (arm, lane, STRAIGHT if long else self._random_turn(lane))
        motion = (design.length_m / 2 - road.arm_m, speed, top_speed, design.length_m)
        entry = np.array([(self._spawned, *route, *motion, False, False)], _STATE)
        self._state = np.concatenate([state, entry])

    def _next_design(self) -> Design:
        bodies = Counter(design.body_seed for design in self._designs.values())
        singles = [
            d for d in self._designs.values() if bodies[d.body_seed] == 1 and d.label == "car"
        ]
        wanted_pairs = round(self._scenario.twin_share * self._scenario.vehicles / 2)
        if singles and len(self._designs) - len(bodies) < wanted_pairs:
            return singles[-1 - int(self._rng.integers(min(3, len(singles))))].twin(self._rng)
        return random_design(self._rng)

    def _random_turn(self, lane: int) -> int:
        if lane == 0:
            return LEFT
        return RIGHT if lane == self._road.lanes - 1 and self._rng.random() < 0.35 else STRAIGHT

    def _lights(self) -> Bools:
        """Runs the lights for a step, and says who may cross."""
        state = self._state
        to_line_m = -state["travelled_m"] - state["length_m"] / 2
        phases = state["arm"] % 2 * 2 + (state["lane"] == 0)
        waiting = np.bincount(phases[~state["cleared"] & (to_line_m < 22)], minlength=4) > 0
        self._green_left_s = self._green_left_s - _STEP_S if waiting[self._phase] else 0.0
        crossing = state["cleared"] & (self._past_junction_m() < state["length_m"] / 2 - 3)
        if self._green_left_s <= 0 and not crossing.any() and waiting.any():
            self._phase = (self._phase + 1 + int(np.roll(waiting, -self._phase - 1).argmax())) % 4
            self._green_left_s = _LONGEST_GREEN_S
        green = (phases == self._phase) & (self._green_left_s > 0)
        state["cleared"] |= green & (to_line_m < 1 + state["speed"] ** 2 / (2 * _BRAKING))
        return np.asarray(green | state["cleared"])

    def _drive(self, may_cross: Bools) -> None:
        """The intelligent driver model (Treiber et al., 2000), behind a leader or a red light."""
        state, past = self._state, self._past_junction_m()
        if not len(state):
            return
        speed, travelled = state["speed"], state["travelled_m"]
        gaps = self._gaps_m(past)
        gap, closing = gaps.min(1), speed - speed[gaps.argmin(1)]
        to_line = np.where(
            may_cross, np.inf, _STANDING_GAP_M - 1 - travelled - state["length_m"] / 2
        )
        gap, closing = np.minimum(gap, to_line), np.where(to_line < gap, speed, closing)
        turning = (state["turn"] != STRAIGHT) & (travelled > -10) & (past < 0)
        turning |= state["carrier"] & (np.maximum(past + 10, -travelled) > self._road.arm_m)
        wanted_speed = np.where(turning, _TURNING_SPEED, state["top_speed"])
        braking_gap = speed * closing / (2 * np.sqrt(_ACCELERATION * _BRAKING))
        wanted_gap = _STANDING_GAP_M + np.maximum(speed * _HEADWAY_S + braking_gap, 0)
        free = np.maximum(1 - (speed / wanted_speed) ** 4, -1)
        acceleration = _ACCELERATION * (free - (wanted_gap / np.maximum(gap, 0.1)) ** 2)
        state["speed"] = (speed + np.maximum(acceleration, -8) * _STEP_S).clip(
            0, np.maximum(gap - 0.3, 0) / _STEP_S
        )

    def _gaps_m(self, past: Floats) -> Floats:
        """(N, N) from each vehicle's nose to the tail of each that is ahead on its way."""
        state, road, exits = self._state, self._road, self._exits()
        travelled, arms = state["travelled_m"], state["arm"]
        same_entry = (arms[:, None] == arms) & (past < 0)
        same_exit = (exits[:, None] == exits) & (travelled > 0)
        after_u_turn = (exits[:, None] == arms) & (state["carrier"] & (past > 0))[:, None]
        around_m = 2 * road.arm_m + np.pi * road.offsets_m(state["lane"]) - past
        gaps = np.full(same_entry.shape, np.inf)
        for shared, ahead in (
            (same_entry, travelled - travelled[:, None]),
            (same_exit, past - past[:, None]),
            (after_u_turn, travelled + around_m[:, None]),
        ):
            gaps = np.where(shared & (ahead > 0), np.minimum(gaps, ahead), gaps)
        gaps[state["lane"][:, None] != state["lane"]] = np.inf
        return np.asarray(gaps - (state["length_m"][:, None] + state["length_m"]) / 2)
