import numpy as np

from reid_ros.colours import vehicle_colour
from reid_ros.drawing.annotation import annotated
from reid_ros.drawing.mosaic import Mosaic

PICTURE = np.full((720, 1280, 3), 90, np.uint8)


def test_a_box_has_its_vehicles_colour_on_a_new_picture(moment):
    drawn = annotated(PICTURE, moment(0, id_=2**53 - 1).observations)
    assert tuple(drawn[250, 100, ::-1]) == vehicle_colour(2**53 - 1)
    assert (drawn[250, 250] == 90).all()
    assert (PICTURE == 90).all()


def test_the_mosaic_fits_any_shape_and_dims_a_dead_camera(moment):
    mosaic, seen = Mosaic(), moment(0).observations
    mosaic.put("a", PICTURE, seen)
    mosaic.put("b", PICTURE.swapaxes(0, 1), seen)
    whole = mosaic.picture(["a", "b", "c"], live=["a"])
    assert whole.shape == (720, 1280, 3)
    assert tuple(whole[125, 50, ::-1]) == vehicle_colour(7)
    assert whole[250, [320, 700, 960], 0].tolist() == [90, 0, 30]
