"""Finds that a fixed camera's clock is out by seconds, which is more than refinement can follow.

Each of its moving boxes votes, with each road user that another camera saw pass the same spot in
the same way, for the time between the two. A wrong clock gives one sharp peak.
"""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.spatial import cKDTree

from reid_ros.core.arrays import Floats, Records
from reid_ros.fusion.compiled import compiled
from reid_ros.fusion.tracking.outcome import Outcome

MOST_S = 30.0
LEAST_S = 0.8
_SAMPLE_S, _WINDOW_S, _SEARCH_S = 0.19, 9.0, 0.5
_MAX_BOXES = 16
_MOVING_MPS = 2.0
_AGREEING_SHARE = 0.5
_ALONG_M, _ACROSS_M = 4.0, 2.0
_SPEED_SHARE, _SPEED_MPS = 0.25, 1.0
_STEP_S, _PEAK_STEPS = 0.1, 2
_MIN_BOXES, _MIN_ROAD_USERS, _EXPLAINED, _CLEAR_LEAD = 12, 3, 0.7, 1.5
_LAGS_S = np.arange(-MOST_S, MOST_S + _STEP_S / 2, _STEP_S)
# The columns of a sample.
_TIME, _PLACE, _VELOCITY, _TRACK, _AGREES = 0, slice(1, 3), slice(3, 5), 5, 6


@dataclass
class _Camera:
    stated_s: float = 0.0
    """The clock offset that its reports state. Its samples' times are without that."""
    sampled_s: float = -np.inf
    samples: deque[Floats] = field(
        default_factory=lambda: deque(maxlen=int((MOST_S + _WINDOW_S) / _SAMPLE_S))
    )
    surpluses: deque[float] = field(
        default_factory=lambda: deque(maxlen=int(_WINDOW_S / _SAMPLE_S))
    )
    """Of the latest samples: how many more boxes agree with other cameras' than need to."""

    def history(self) -> Floats:
        rows = np.concatenate([np.zeros((0, 7)), *self.samples])
        rows[:, _TIME] += self.stated_s
        return rows


class ClockSearch:
    def __init__(self) -> None:
        self.offsets_s: dict[str, float] = {}
        """The `clock_offset_s` that each camera was found to need."""
        self._cameras: dict[str, _Camera] = {}
        self._searched_s = 0.0

    def reset(self) -> None:
        self._cameras.clear()
        self._searched_s = 0.0

    def remove(self, name: str) -> None:
        self._cameras.pop(name, None)
        self.offsets_s.pop(name, None)

    def astray(self) -> set[str]:
        """The cameras whose reports state another offset than they need."""
        return {
            name
            for name, offset_s in self.offsets_s.items()
            if name in self._cameras and abs(offset_s - self._cameras[name].stated_s) > LEAST_S
        }

    def watch(self, outcome: Outcome, refined_s: dict[str, float], now_s: float) -> str | None:
        """The camera whose offset has just been found. `refined_s` is in the boxes' times."""
        self._sample(outcome, refined_s, now_s)
        if len(self._cameras) < 2 or now_s - self._searched_s < _SEARCH_S:
            return None
        self._searched_s = now_s
        # The cameras that agree with few others take turns.
        name = next((name for name, each in self._cameras.items() if _lonely(each)), None)
        if name is None:
            return None
        camera = self._cameras[name] = self._cameras.pop(name)
        others = [each.history() for each in self._cameras.values() if each is not camera]
        lag_s = _lag(camera.history(), np.concatenate(others), now_s)
        if lag_s is None:
            return None
        found_s = camera.stated_s + lag_s
        if abs(found_s - self.offsets_s.get(name, camera.stated_s)) <= LEAST_S:
            return None
        self.offsets_s[name] = found_s
        return name

    def _sample(self, outcome: Outcome, refined_s: dict[str, float], now_s: float) -> None:
        seen, rows = outcome.seen, _moving(outcome)
        for index, source in enumerate(seen.sources):
            name, geometry = source.report.camera, source.report.geometry
            if geometry.carrier or not geometry.calibrated:
                continue
            camera = self._cameras.get(name) or self._cameras.setdefault(name, _Camera())
            camera.stated_s = geometry.clock_offset_s
            if now_s - camera.sampled_s >= _SAMPLE_S:
                own = rows[seen.bounds[index] : seen.bounds[index + 1]]
                own = own[~np.isnan(own[:, _TIME])][:_MAX_BOXES]
                own[:, _TIME] -= camera.stated_s + refined_s.get(name, 0)
                camera.sampled_s = now_s
                camera.samples.append(own)
                camera.surpluses.append(sum(own[:, _AGREES].tolist()) - _AGREEING_SHARE * len(own))


def _moving(outcome: Outcome) -> Floats:
    """A sample for each box. Its time is NaN unless it shows a road user that moves."""
    samples = np.full((len(outcome.verdicts), 7), np.nan)
    _fill(samples, outcome.tracks, outcome.seen.boxes, outcome.verdicts)
    return samples


@compiled
def _fill(samples: Floats, tracks: Records, boxes: Records, verdicts: Records) -> None:
    for index in range(len(samples)):
        verdict, sample = verdicts[index], samples[index]
        for track in tracks:
            if track.serial != verdict.serial:
                continue
            fast = math.hypot(track.state[2], track.state[3]) > _MOVING_MPS
            if track.moved and fast and not math.isnan(verdict.position[0]):
                sample[_TIME], sample[_TRACK] = boxes[index].time_s, verdict.serial
                sample[_AGREES] = verdict.agrees
                for axis in range(2):
                    sample[1 + axis], sample[3 + axis] = (
                        verdict.position[axis],
                        track.state[2 + axis],
                    )
            break


def _lonely(camera: _Camera) -> bool:
    return sum(camera.surpluses) <= 0


def _lag(ours: Floats, theirs: Floats, now_s: float) -> float | None:
    """What must be added to our times for the latest traffic to be theirs, if that is clear."""
    if len(ours) < _MIN_BOXES:
        return None
    low, high = ours[:, _PLACE].min(axis=0) - _ALONG_M, ours[:, _PLACE].max(axis=0) + _ALONG_M
    theirs = theirs[((theirs[:, _PLACE] > low) & (theirs[:, _PLACE] < high)).all(axis=1)]
    trees = (cKDTree(each[:, _PLACE], balanced_tree=False) for each in (ours, theirs))
    near = next(trees).sparse_distance_matrix(next(trees), _ALONG_M, output_type="ndarray")
    a, b = ours[near["i"]], theirs[near["j"]]
    velocity, other = a[:, _VELOCITY] @ (1, 1j), b[:, _VELOCITY] @ (1, 1j)
    speed, apart_s = np.abs(velocity), (a[:, _PLACE] - b[:, _PLACE]) @ (1, 1j) / velocity
    in_lane = (np.abs(apart_s.imag) * speed < _ACROSS_M) & ((other / velocity).real > 0)
    steps = np.rint((b[:, _TIME] - a[:, _TIME] + apart_s.real + MOST_S) / _STEP_S).astype(int)
    alike = in_lane & (np.abs(other - velocity) < _SPEED_MPS + _SPEED_SHARE * speed)
    alike &= (steps >= 0) & (steps < len(_LAGS_S))
    votes = np.zeros((len(ours), len(_LAGS_S)), np.uint8)
    votes[near["i"][alike], steps[alike]] = 1

    # Only a box in a lane that the others watch can be missed, and only once its time has come.
    watched = np.unique(near["i"][in_lane])
    ours, votes = ours[watched], votes[watched]
    ages_s = now_s - ours[:, _TIME, None] - _LAGS_S.clip(min=0)
    due = (ages_s > 0) & (ages_s < _WINDOW_S)
    hits = due & maximum_filter1d(votes, 2 * _PEAK_STEPS + 1, axis=1).astype(bool)
    explained, boxes = hits.sum(axis=0), due.sum(axis=0)
    scores = 2 * explained - boxes
    best = int(scores.argmax())
    away = np.abs(_LAGS_S - _LAGS_S[best]) > LEAST_S
    present = np.abs(_LAGS_S) <= LEAST_S
    convincing = (
        explained[best] >= max(_MIN_BOXES, _EXPLAINED * boxes[best])
        and len(np.unique(ours[hits[:, best], _TRACK])) >= _MIN_ROAD_USERS
        and scores[best] >= _CLEAR_LEAD * scores[away].max()
        and (present[best] or scores[present].max() <= 0)
    )
    weights = (votes * due)[:, ~away].sum(axis=0)
    return float(np.average(_LAGS_S[~away], weights=weights)) if convincing else None
