import cv2
import numpy as np

from reid_ros.calibration.views import Recording
from reid_ros.cameras.cameras_file import CamerasFile


def test_passing_vehicles_vanish_from_the_picture(tmp_path):
    for second in range(5):
        picture = np.full((40, 100, 3), 100, np.uint8)
        picture[:, 20 * second : 20 * second + 20] = 255 * (second % 2)
        cv2.imwrite(str(tmp_path / f"{second}.png"), picture)
    [view] = Recording([tmp_path], rate_hz=1).fixed_views(CamerasFile(cameras={}), 5).values()
    assert (view.geometry.width, view.geometry.height) == (100, 40)
    assert (view.picture == 100).all()


def test_a_bag_gives_its_fixed_cameras_with_their_lenses(rendered_scene):
    flat = {"width": 1280, "height": 720, "homography": [1, 0, 0, 0, 1, 0, 0, 0, 1]}
    file = CamerasFile.model_validate({"cameras": {"southwest": flat, "elsewhere": flat}})
    views = Recording([rendered_scene / "bag"]).fixed_views(file)
    assert list(views) == ["northeast", "southwest"]
    assert all(view.geometry.lens for view in views.values())
