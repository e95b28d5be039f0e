import pytest

from reid_ros.errors import InputError
from reid_ros.simulation.scenario import Scenario


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rate_hz": 0}, "rate_hz is 0"),
        ({"seconds": float("nan")}, "seconds is nan"),
        ({"fixed_cameras": 0, "moving_cameras": 0}, "no camera"),
        ({"moving_cameras": 4, "vehicles": 5}, "at least 8 vehicles"),
    ],
)
def test_an_impossible_scenario_is_refused_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        Scenario(**settings)
