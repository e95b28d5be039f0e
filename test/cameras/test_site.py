import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion, TransformStamped
from sensor_msgs.msg import CameraInfo, RegionOfInterest
from tf2_msgs.msg import TFMessage

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.site import Site
from reid_ros.errors import InputError

S = 10**9
K = [1000.0, 0, 639.5, 0, 1000, 359.5, 0, 0, 1]


def info(**fields):
    return CameraInfo(**{"width": 1280, "height": 720, "k": np.array(K)} | fields)


def link(parent, child, x, second=0):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp = parent, Time(sec=second)
    message.transform.translation.x = float(x)
    if child == "optical":
        message.transform.rotation = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
    return TFMessage(transforms=[message])


def test_two_cars_with_the_same_frame_names_keep_their_own_poses():
    site = Site()
    for car, start in (("car1", 0), ("car2", 100)):
        site.add_camera_info(f"{car}/front", info())
        site.extrinsics.add_transforms(f"/{car}/tf_static", link("map", "odom", 1000))
        site.extrinsics.add_transforms(f"/{car}/tf_static", link("base_link", "optical", 2))
        for second in (1, 2):
            site.extrinsics.add_transforms(
                f"/{car}/tf", link("odom", "base_link", start + 10 * second, second)
            )
    first, second = (
        site.geometry(f"{car}/front", 3 * S // 2, "optical") for car in ("car1", "car2")
    )
    assert (first.origin[0], second.origin[0]) == (1017, 1117)
    assert (first.carrier, second.carrier) == ("car1/base_link", "car2/base_link")


def test_a_pose_is_carried_on_briefly_and_then_unknown():
    site = Site()
    site.add_camera_info("car", info())
    for second in (1, 2):
        site.extrinsics.add_transforms("/tf", link("map", "optical", 10 * second, second))
    assert site.geometry("car", 22 * S // 10, "optical").origin[0] == pytest.approx(22)
    assert not site.geometry("car", 6 * S, "optical").calibrated


def test_a_pole_that_repeats_its_pose_on_tf_is_no_vehicle():
    site = Site()
    site.add_camera_info("pole", info())
    for second in (1, 2):
        site.extrinsics.add_transforms("/tf", link("map", "optical", 5, second))
    assert site.geometry("pole", 2 * S, "optical").carrier == ""


def test_tf_at_1_hz_poses_every_frame_and_an_older_pose_counts_for_less():
    site, sigmas_m = Site(), []
    site.add_camera_info("car", info())
    for tenth in range(60):
        if tenth % 10 == 0:
            site.extrinsics.add_transforms("/tf", link("map", "optical", tenth, tenth // 10))
        geometry = site.geometry("car", tenth * S // 10, "optical")
        if tenth >= 10:
            assert geometry.origin[0] == pytest.approx(tenth)
            sigmas_m.append(geometry.position_sigma_m)
    assert sigmas_m[0] < sigmas_m[5] < sigmas_m[9]
    assert site.troubles() == []


def test_a_pose_that_half_the_frames_lack_is_named_though_the_others_have_it():
    site = Site()
    site.add_camera_info("north", info())
    site.extrinsics.add_transforms("/tf_static", link("map", "optical", 1))
    for step in range(41):
        site.geometry("north", step * S // 10, "elsewhere" if step % 2 else "optical")
    [trouble] = site.troubles()
    assert "no pose for frame 'elsewhere'" in trouble.text


@pytest.mark.parametrize(
    ("file", "root", "posed"),
    [({}, "world", True), ({"frame": "site"}, "world", False), ({}, "base_link", False)],
)
def test_a_trees_only_root_is_the_map_unless_another_is_stated_or_it_moves(file, root, posed):
    site = Site(CamerasFile(**file))
    site.add_camera_info("north", info())
    site.extrinsics.add_transforms("/tf_static", link(root, "optical", 1))
    assert site.geometry("north", S, "optical").calibrated == posed
    assert (site.extrinsics.frame == root) == posed
    assert [f"tf starts at {root}" in each.text for each in site.troubles()] == [True] * (not posed)


def test_a_missing_pose_is_named_until_it_comes():
    site = Site()
    site.add_camera_info("north", info())
    site.geometry("north", S, "north_optical")
    [trouble] = site.troubles()
    assert "north: It has no pose for frame 'north_optical' in 'map'" in str(trouble)
    site.extrinsics.add_transforms("/tf_static", link("map", "north_optical", 1))
    for second in range(2, 8):
        site.geometry("north", second * S, "north_optical")
    assert site.troubles() == []


def test_camera_info_is_read_as_ros_defines_it():
    site = Site()
    roi = RegionOfInterest(x_offset=100, y_offset=50, width=800, height=600)
    site.add_camera_info("cut", info(roi=roi, binning_x=2, binning_y=2))
    cut = site.geometry("cut", S)
    assert (cut.width, cut.height) == (400, 300)
    np.testing.assert_allclose(cut.lens.k, [[500, 0, 269.5], [0, 500, 154.5], [0, 0, 1]])

    p = np.array([900.0, 0, 600, 0, 0, 900, 350, 0, 0, 0, 1, 0])
    site.add_camera_info("flat", info(p=p, d=[-0.3, 0.1, 0.0, 0.0, 0.0]))
    flat = site.geometry("flat", S, rectified=True).lens
    assert (flat.k[0, 0], flat.d) == (900, ())

    site.add_camera_info("new", info(k=np.zeros(9)))
    assert site.geometry("new", S).lens is None


def site_with_file(**options):
    entry = {"width": 1280, "height": 720, "translation": (7, 0, 5), "rotation_xyzw": (1, 0, 0, 0)}
    site = Site(CamerasFile(cameras={"north": entry}), **options)
    site.add_camera_info("north", info())
    site.extrinsics.add_transforms("/tf_static", link("map", "optical", 1))
    return site


def test_the_cameras_file_overrides_tf():
    assert site_with_file().geometry("north", S, "optical").origin.tolist() == [7, 0, 5]


def test_uncalibrated_ignores_every_calibration():
    assert not site_with_file(uncalibrated=True).geometry("north", S, "optical").calibrated


def test_a_misspelt_camera_in_the_file_is_refused():
    with pytest.raises(InputError, match=r"unknown camera 'north'\. Did you mean 'north1'"):
        site_with_file().require_known(["north1"])
