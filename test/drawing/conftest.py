import numpy as np
import pytest

from reid_ros.fusion.moment import MergedVehicles, Moment, Observations


@pytest.fixture
def moment():
    """Makes a list of one vehicle, which `seen` cameras have a box of."""

    def make(seconds, place=(0, 0), seen=("north",), live=("north",), id_=7):
        stamp_ns, count = round(seconds * 1e9), len(seen)
        one = np.ones(1)
        vehicles = MergedVehicles(
            ids=np.array([id_]),
            labels=np.array([0]),
            existence=one,
            states=np.array([[*place, 0, 0]], float),
            covariances=np.eye(4)[None],
            headings=one,
            heading_variances=one,
            sizes=np.array([[4.0, 2, 1.5]]),
            ground_heights=0 * one,
            last_seen_ns=np.array([stamp_ns]),
            carries_camera=np.array([False]),
        )
        observations = Observations(
            vehicle_ids=np.full(count, id_),
            cameras=np.array([live.index(name) for name in seen], int),
            stamps_ns=np.full(count, stamp_ns),
            track_ids=np.zeros(count, int),
            boxes=np.tile([100.0, 200, 300, 100], (count, 1)),
            scores=np.ones(count),
            labels=np.zeros(count, int),
            match_probabilities=np.ones(count),
            evidence=np.zeros((count, 3)),
        )
        return Moment(stamp_ns, live, vehicles, observations, {})

    return make
