import numpy as np
import pytest

from reid_ros.calibration.clicks import Scale
from reid_ros.calibration.map_scale import map_scale
from reid_ros.cameras.cameras_file import Origin
from reid_ros.errors import InputError

MARKS, SIZE = [(100, 200), (500, 200)], (1001, 601)
# A degree of latitude at 45 degrees is 111,132 m on WGS 84.
DEGREES = ("45.000, 7.000", "45.001, 7.000")


@pytest.mark.parametrize("typed", ["40", "40.0 m", " 40,0"])
def test_a_distance_centres_the_map_with_north_up(typed):
    scale = map_scale(Scale(marks=MARKS, distance=typed), SIZE, None)
    assert scale.places(np.array([[500, 300], [600, 100]])) == pytest.approx(
        np.array([[0, 0], [10, 20]])
    )
    assert scale.origin is None


@pytest.mark.parametrize("second", ["45.001, 7.000", "45,001; 7,000", "45.001,7.0", "45.001° 7°"])
def test_latitudes_give_the_scale_north_and_the_origin(second):
    scale = map_scale(Scale(by="degrees", marks=MARKS, degrees=(DEGREES[0], second)), SIZE, None)
    assert scale.origin == Origin(latitude=45, longitude=7)
    assert scale.north_deg == pytest.approx(90)
    # With north on the right, east is down.
    assert scale.places(np.array([500, 600])) == pytest.approx([111.132, 111.132], abs=0.01)
    assert scale.pixels(np.array([0, 0])) == pytest.approx(MARKS[0])


def test_an_origin_that_the_file_has_stays_the_zero():
    origin = Origin(latitude=45.001, longitude=7)
    scale = map_scale(Scale(by="degrees", marks=MARKS, degrees=DEGREES), SIZE, origin)
    assert scale.origin == origin
    assert scale.places(np.array(MARKS[1])) == pytest.approx([0, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        (("10, -5", "50 -5"), (10, 5)),
        (("0,0", "40,0"), (0, 10)),
        ((".5,0.", "40,5; 0"), (0.5, 10)),
    ],
)
def test_coordinates_in_metres_are_taken_as_they_are(typed, place):
    scale = map_scale(Scale(by="metres", marks=MARKS, metres=typed), SIZE, None)
    assert scale.places(np.array([100, 100])) == pytest.approx(place)


@pytest.mark.parametrize(
    ("typed", "origin", "fault"),
    [
        ({"distance": " "}, None, "type the distance"),
        ({"distance": "1,200"}, None, "can't read '1,200' as the distance"),
        ({"by": "metres", "metres": ("0,0", "")}, None, "type the x and y in metres of mark B"),
        ({"by": "metres", "metres": ("zero", "")}, None, "can't read 'zero'"),
        ({"by": "metres", "metres": ("0,0", "40,5,2")}, None, "split in two ways"),
        ({"distance": "40", "marks": [None, (3, 3)]}, None, "click two marks"),
        ({"distance": "0"}, None, "Check the numbers"),
        ({"distance": "40", "marks": [(0, 0), (3, 3)]}, None, "too close"),
        ({"distance": "40"}, Origin(latitude=45, longitude=7), "has an origin"),
        ({"by": "degrees", "degrees": (DEGREES[0], "45,001")}, None, "mark B has one number only"),
        ({"by": "degrees", "degrees": (DEGREES[0], "7.0, 45.001")}, None, "latitude comes first"),
        ({"by": "degrees", "degrees": (DEGREES[0], "-45, -173")}, None, "km from the first"),
        ({"by": "degrees", "degrees": ("145, 7", "145.001, 7")}, None, "within ±90"),
    ],
)
def test_what_gives_no_true_scale_is_refused(typed, origin, fault):
    with pytest.raises(InputError, match=fault):
        map_scale(Scale(**{"marks": MARKS, **typed}), SIZE, origin)
