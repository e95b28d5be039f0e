import pytest

from reid_ros.core.boxes import ious
from training.adapt.backgrounds import Backgrounds
from training.adapt.labels import clean
from training.adapt.sightings import sightings_of


@pytest.fixture(scope="module")
def weight(lesson_of, box_of):
    """Of the label on a car at that place: 0 if it is ignored, and None if it is background."""

    def change(step, camera, found):
        if camera == "a":
            found["arrow"] = box_of("a", 5, 0), 0.6
            found["stalled"] = box_of("a", 20, 40), 0.97
            if step == 20:
                found["flicker"] = box_of("a", -25, 30), 0.35
            if step == 5:
                del found["first"]
        if camera == "b":
            found.pop("second", None)

    lesson = lesson_of(change)
    labels = clean(lesson, sightings_of(lesson), Backgrounds(lesson.shots)).labels

    def at(step, camera, x, y):
        known = labels[3 * step + "abc".index(camera)]
        on_it = ious(box_of(camera, x, y)[None], known.boxes)[0] > 0.6
        return known.weights[on_it].max() if on_it.any() else None

    return at


def test_a_vehicle_that_the_cameras_agree_on_is_a_label_from_its_first_box(weight):
    assert [weight(1, camera, -10.8, 0) for camera in "abc"] == [1, 1, 1]


def test_a_track_fills_in_the_frame_that_its_detector_missed(weight):
    assert weight(5, "a", -6, 0) > 0


def test_the_other_cameras_fill_in_a_vehicle_that_one_view_never_found(weight):
    assert all(weight(step, "b", step * 1.2 - 34, 3.5) > 0 for step in range(26, 34))


def test_a_box_on_what_others_see_as_empty_road_is_background(weight):
    assert [weight(step, "a", 5, 0) for step in (2, 22)] == [None, None]


def test_a_stalled_car_that_only_one_camera_sees_is_a_vehicle(weight):
    assert [weight(step, "a", 20, 40) for step in (3, 20, 39)] == [1, 1, 1]


def test_a_box_that_cannot_be_checked_is_ignored(weight):
    assert weight(20, "a", -25, 30) == 0
