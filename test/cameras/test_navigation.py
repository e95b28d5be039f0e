import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from sensor_msgs.msg import CameraInfo, Imu, NavSatFix, NavSatStatus
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from reid_ros.cameras.cameras_file import CamerasFile, Origin
from reid_ros.cameras.navigation import east_north
from reid_ros.cameras.site import Site

ORIGIN = Origin(latitude=45, longitude=7)
OPTICAL = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)


def test_a_thousandth_of_a_degree_is_as_long_as_the_tables_say():
    # At 45 degrees, a degree is 78,847 m of longitude and 111,132 m of latitude.
    np.testing.assert_allclose(east_north(45.001, 7.001, ORIGIN), [78.847, 111.132], atol=0.01)


def car(namespace, camera_rotation=OPTICAL, origin=ORIGIN):
    """Heads north, 111 m north of the origin, with its antenna 1 m behind base_link."""
    site, mounts = Site(CamerasFile(origin=origin, cameras={})), []
    for child, x, z in (("gps", -1.0, 1.6), ("imu", 0.0, 0.5), ("optical", 2.0, 1.4)):
        mount = TransformStamped(header=Header(frame_id="base_link"), child_frame_id=child)
        mount.transform.translation = Vector3(x=x, z=z)
        mount.transform.rotation = camera_rotation if child == "optical" else Quaternion()
        mounts.append(mount)
    site.add_transforms(f"{namespace}/tf_static", TFMessage(transforms=mounts))
    info = CameraInfo(width=64, height=48, k=np.array([50.0, 0, 32, 0, 50, 24, 0, 0, 1]))
    site.add_camera_info(f"{namespace}/front/camera_info", info)
    for second in (1, 7):
        header = Header(stamp=Time(sec=second), frame_id="gps")
        fix = NavSatFix(header=header, latitude=45.001, longitude=7.0, altitude=312.0)
        fix.status.status, fix.position_covariance = (
            NavSatStatus.STATUS_FIX,
            0.25 * np.eye(3).ravel(),
        )
        site.add_fix(f"{namespace}/gps/fix", fix)
        north = Quaternion(z=0.5**0.5, w=0.5**0.5)
        site.add_imu(
            f"{namespace}/imu/data",
            Imu(header=Header(stamp=header.stamp, frame_id="imu"), orientation=north),
        )
    return [site.geometry(f"{namespace}/front".lstrip("/"), s * 10**9, "optical") for s in (1, 7)][
        -1
    ]


@pytest.mark.parametrize("namespace", ["", "/car1"])
def test_a_fix_and_an_imu_place_a_cars_camera(namespace):
    geometry = car(namespace)
    np.testing.assert_allclose(geometry.origin, [0, 111.132 + 3, 1.4], atol=0.01)
    np.testing.assert_allclose(geometry.pose.rotation[:, 2], [0, 1, 0], atol=1e-9)
    assert (geometry.position_sigma_m, bool(geometry.carrier)) == (0.5, True)


def test_a_fix_without_the_maps_origin_says_so(caplog):
    assert not car("/car1", origin=None).calibrated
    assert "needs the cameras file's origin" in caplog.text


def test_a_body_frame_given_as_the_optical_frame_is_noticed_and_named(caplog):
    assert not car("/car1", camera_rotation=Quaternion()).calibrated
    assert "car1/front: 'optical' is posed like a body frame" in caplog.text
