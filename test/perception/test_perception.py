from dataclasses import replace

import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage

from reid_ros.cameras.frame import frame_of
from reid_ros.cameras.site import Site
from reid_ros.core.report import Detections
from reid_ros.labels import LABELS
from reid_ros.models.bundle import load_models
from reid_ros.perception.perception import Perception
from reid_ros.recordings.bag import Bag
from reid_ros.settings import Settings


@pytest.fixture(scope="module")
def perception():
    return Perception(Settings(), load_models(), "cpu")


def test_a_vehicle_that_has_not_changed_is_described_once(perception, rendered_scene):
    frame = next(Bag(rendered_scene / "bag").frames())
    [first] = perception.process([frame])
    [again] = perception.process([replace(frame, stamp_ns=frame.stamp_ns + 200_000_000)])
    described = first.coarse.stamps_ns > 0
    assert described.sum() >= 3
    assert again.track_ids.tolist() == first.track_ids.tolist()
    assert set(again.coarse.stamps_ns[described]) == {frame.stamp_ns}
    np.testing.assert_allclose(
        np.linalg.norm(first.coarse.vectors(described), axis=1), 1, atol=0.02
    )


def test_a_corrupt_frame_is_counted_and_skipped(perception):
    frame = frame_of("/broken/image_raw/compressed", CompressedImage(data=b"noise"), 1, Site())
    assert perception.process([frame]) == []
    assert perception.corrupt == {"broken": 1}


def test_people_get_no_descriptors(perception, rendered_scene):
    [look] = perception.look([replace(next(Bag(rendered_scene / "bag").frames()), camera="people")])
    boxes = np.array([[100.0 * label, 300, 90, 120] for label in range(len(LABELS))])
    seen = Detections(boxes, np.full(len(LABELS), 0.9), np.arange(len(LABELS)))
    [report] = perception.report([replace(look, seen=seen)])
    described = [LABELS[label] for label in report.detections.labels[report.coarse.stamps_ns > 0]]
    assert described == ["car", "truck", "bus", "motorcycle"]
