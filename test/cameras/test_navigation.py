import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from sensor_msgs.msg import CameraInfo, Imu, NavSatFix, NavSatStatus
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from reid_ros.cameras.cameras_file import CamerasFile, Origin
from reid_ros.cameras.navigation import east_north
from reid_ros.cameras.routing import route
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import CAMERA_INFO, FIX, IMAGE, IMU, TRANSFORMS
from reid_ros.core.report import Detections
from reid_ros.perception.reporter import Reporter
from reid_ros.plausibility.plausibility import Plausibility
from reid_ros.settings import PerceptionSettings

S = 10**9
TOPICS = {
    "/tf_static": TRANSFORMS,
    "/front/image_raw": IMAGE,
    "/front/camera_info": CAMERA_INFO,
    "/ublox_gps_node/fix": FIX,
    "/vectornav/imu": IMU,
}
ORIGIN = Origin(latitude=45, longitude=7)
OPTICAL = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)


def test_a_thousandth_of_a_degree_is_as_long_as_the_tables_say():
    # At 45 degrees, a degree is 78,847 m of longitude and 111,132 m of latitude.
    np.testing.assert_allclose(east_north(45.001, 7.001, ORIGIN), [78.847, 111.132], atol=0.01)


def car(namespace="/car1", rotation=OPTICAL, origin=ORIGIN, status=NavSatStatus.STATUS_FIX):
    """Its site, and a function that takes the second and the latitude of each fix.

    It heads north, with its antenna 1 m behind base_link and its camera 2 m ahead.
    """
    site, mounts = Site(CamerasFile(origin=origin, cameras={})), []
    for child, x, z in (("gps", -1.0, 1.6), ("imu", 0.0, 0.5), ("optical", 2.0, 1.4)):
        mount = TransformStamped(header=Header(frame_id="base_link"), child_frame_id=child)
        mount.transform.translation = Vector3(x=x, z=z)
        mount.transform.rotation = rotation if child == "optical" else Quaternion()
        mounts.append(mount)
    types = {namespace + topic: kind for topic, kind in TOPICS.items()}
    readers = site.readers(route(types), types)
    readers[f"{namespace}/tf_static"](TFMessage(transforms=mounts))
    info = CameraInfo(width=64, height=48, k=np.array([50.0, 0, 32, 0, 50, 24, 0, 0, 1]))
    readers[f"{namespace}/front/camera_info"](info)

    def drive(second, latitude=45.001):
        header = Header(stamp=Time(sec=second), frame_id="gps")
        fix = NavSatFix(header=header, latitude=latitude, longitude=7.0, altitude=312.0)
        fix.status.status, fix.position_covariance = status, 0.25 * np.eye(3).ravel()
        readers[f"{namespace}/ublox_gps_node/fix"](fix)
        north = Quaternion(z=0.5**0.5, w=0.5**0.5)
        imu = Imu(header=Header(stamp=header.stamp, frame_id="imu"), orientation=north)
        readers[f"{namespace}/vectornav/imu"](imu)

    drive(1)
    return site, drive


@pytest.mark.parametrize("status", [NavSatStatus.STATUS_FIX, NavSatStatus.STATUS_UNKNOWN])
@pytest.mark.parametrize("namespace", ["", "/car1"])
def test_a_fix_and_an_imu_place_a_cars_camera(namespace, status):
    site, _ = car(namespace, status=status)
    geometry = site.geometry(f"{namespace}/front".lstrip("/"), S, "optical")
    np.testing.assert_allclose(geometry.origin, [0, 111.132 + 3, 1.4], atol=0.01)
    np.testing.assert_allclose(geometry.pose.rotation[:, 2], [0, 1, 0], atol=1e-9)
    assert (geometry.position_sigma_m, bool(geometry.carrier)) == (0.5, True)


def test_a_fix_at_1_hz_poses_every_frame_and_an_older_one_counts_for_less():
    site, drive = car()
    drive(2, 45.0011)
    frames = [site.geometry("car1/front", 2 * S + n * S // 10, "optical") for n in range(10)]
    north_m = 111.132 + 3 + 11.1132 * np.arange(1, 2, 0.1)
    np.testing.assert_allclose([frame.origin[1] for frame in frames], north_m, atol=0.02)
    assert frames[0].position_sigma_m < frames[-1].position_sigma_m


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"origin": None}, "needs the cameras file's origin"),
        ({"status": NavSatStatus.STATUS_NO_FIX}, "isn't NO_FIX"),
    ],
)
def test_a_fix_that_cannot_be_used_says_what_it_needs(fault, words):
    site, _ = car(**fault)
    assert not site.geometry("car1/front", S, "optical").calibrated
    [trouble] = site.troubles()
    assert words in trouble.text


def test_a_body_frame_given_as_the_optical_frame_is_noticed_and_named():
    site, _ = car(rotation=Quaternion())
    nothing = Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int))
    geometry, plausibility = site.geometry("car1/front", S, "optical"), Plausibility()
    report = Reporter(PerceptionSettings()).report("car1/front", S, geometry, nothing)
    plausibility.observe(report)
    assert not plausibility.screened([report])[0].geometry.calibrated
    [trouble] = plausibility.troubles("car1/front")
    assert "body frame" in trouble.text
