from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from rosbags.highlevel import AnyReader

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.pose import Pose
from reid_ros.core.boxes import centres
from reid_ros.errors import InputError
from reid_ros.simulation.noisy_boxes import FALSE_BOX, noisy_boxes
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene

SMALL = Scenario(seconds=1, width=320, height=180, pose_noise_m=1)
BOX = ["x", "y", "w", "h"]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    write_scene(SMALL, folder)
    return folder


@pytest.fixture(scope="module")
def messages(scene):
    topics = {}
    with AnyReader([scene / "bag"]) as bag:
        for connection, received_ns, data in bag.messages():
            message = bag.deserialize(data, connection.msgtype)
            topics.setdefault(connection.topic, []).append((received_ns, message))
    return topics


def stamp_of(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def pose_of(link):
    t, q = link.transform.translation, link.transform.rotation
    return Pose.from_quaternion((t.x, t.y, t.z), (q.x, q.y, q.z, q.w))


def test_the_bag_holds_every_labelled_image_received_after_its_stamp(scene, messages):
    labels, first_stamps = pd.read_csv(scene / "labels.csv"), set()
    for camera in ("southwest", "northeast", "southeast", "car1/front"):
        images = messages[f"/{camera}/image_raw/compressed"]
        assert len(images) == len(messages[f"/{camera}/camera_info"]) == 5
        assert all(0 < received - stamp_of(image) < 10**8 for received, image in images)
        assert set(labels.stamp_ns[labels.camera == camera]) == {stamp_of(i) for _, i in images}
        assert cv2.imdecode(images[0][1].data, cv2.IMREAD_COLOR).shape == (180, 320, 3)
        first_stamps.add(stamp_of(images[0][1]))
    assert len(first_stamps) == 4


def test_the_tf_chain_gives_the_poses_of_the_poses_file(scene, messages):
    mount = messages["/tf_static"][0][1].transforms[-1]
    bases = [message.transforms[0] for _, message in messages["/tf"]]
    assert (bases[0].header.frame_id, bases[0].child_frame_id) == ("map", mount.header.frame_id)
    assert mount.child_frame_id == messages["/car1/front/camera_info"][0][1].header.frame_id
    poses = pd.read_csv(scene / "poses.csv")
    path = np.array([(pose_of(base) @ pose_of(mount)).translation for base in bases])
    for axis, name in enumerate("xyz"):
        chained = np.interp(poses.stamp_ns, [stamp_of(base) for base in bases], path[:, axis])
        assert chained == pytest.approx(poses[name], abs=0.02)


def test_a_moving_camera_has_a_carrier_and_no_pose_in_the_cameras_file(scene):
    camera = read_cameras_file(scene / "cameras.yaml").cameras["car1/front"]
    assert (camera.carrier, camera.pose) == ("car1", None)


def test_a_scene_never_overwrites_a_bag(scene):
    with pytest.raises(InputError, match="already holds a bag"):
        write_scene(SMALL, scene)


def test_a_seed_decides_the_whole_scene(scene, tmp_path):
    write_scene(SMALL, tmp_path / "same")
    write_scene(replace(SMALL, seed=1), tmp_path / "other", render=False)
    for name in ("labels.csv", "world.csv", "poses.csv", "bag/bag.mcap"):
        assert (tmp_path / "same" / name).read_bytes() == (scene / name).read_bytes()
    assert (tmp_path / "other/world.csv").read_bytes() != (scene / "world.csv").read_bytes()


@pytest.mark.parametrize("slope", [0, 0.05])
def test_labelled_boxes_surround_the_vehicles_of_the_world_file(tmp_path, slope):
    write_scene(Scenario(moving_cameras=0, seconds=4, slope=slope), tmp_path, render=False)
    labels = pd.read_csv(tmp_path / "labels.csv").query("ignore == 0")
    world = pd.read_csv(tmp_path / "world.csv")
    rows = pd.merge_asof(
        labels, world, on="stamp_ns", by="identity", direction="nearest", suffixes=("", "_m")
    )
    for name, entry in read_cameras_file(tmp_path / "cameras.yaml").cameras.items():
        own = rows[rows.camera == name]
        points = np.column_stack([own.x_m, own.y_m, 0.8 + slope * own.x_m])
        pixels = CameraGeometry(entry.width, entry.height, entry.lens, entry.pose).pixels(points)
        boxes = own[BOX].to_numpy()
        assert np.median(np.abs(pixels - centres(boxes)) / boxes[:, 2:], axis=0).max() < 0.12


def test_the_boxes_file_holds_the_noisy_boxes_with_misses_and_false_ones(tmp_path):
    scenario, calls = Scenario(), []
    write_scene(scenario, tmp_path, render=False, progress=lambda: calls.append(1))
    images = list(noisy_boxes(scenario))
    assert len(images) == len(calls) == 200
    assert not (tmp_path / "bag").exists()
    written = pd.read_csv(tmp_path / "boxes.csv")[BOX].to_numpy()
    assert written == pytest.approx(np.vstack([image.boxes for image in images]))
    found = {(i.camera, i.stamp_ns, identity) for i in images for identity in i.identities}
    labels = pd.read_csv(tmp_path / "labels.csv").query("ignore == 0")
    hits = [
        key in found for key in zip(labels.camera, labels.stamp_ns, labels.identity, strict=True)
    ]
    assert 0.9 < np.mean(hits) < 0.99
    assert 0 < sum(identity == FALSE_BOX for *_, identity in found) < 30


def test_pose_noise_has_the_asked_size_and_drifts_slowly():
    def path(noise_m):
        scenario = Scenario(fixed_cameras=0, seconds=200, rate_hz=0.5, pose_noise_m=noise_m)
        return np.array([image.geometry.pose.translation for image in noisy_boxes(scenario)])

    errors = path(1.5) - path(0)
    assert 1.0 < np.sqrt((errors**2).sum(1).mean()) < 2.0
    assert np.abs(np.diff(errors, axis=0)).max() < 0.8
