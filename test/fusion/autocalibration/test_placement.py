"""Cameras without calibration, on the simulator's boxes, with one look for each true vehicle."""

from dataclasses import replace

import numpy as np
import pytest

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.report import Descriptors, Detections
from reid_ros.models.bundle import load_models
from reid_ros.perception.reporter import Reporter
from reid_ros.pipeline import Pipeline
from reid_ros.settings import PerceptionSettings, Settings
from reid_ros.simulation.noisy_boxes import noisy_boxes
from reid_ros.simulation.scenario import Scenario

SCENARIO = Scenario(seed=3, fixed_cameras=2, moving_cameras=0, vehicles=20, seconds=35)
# So few that appearance alone can't tell the vehicles apart.
LOOKS = 4


def run(calibrated):
    models, reporter = load_models(), Reporter(PerceptionSettings())
    looks = np.random.default_rng(0).normal(size=(LOOKS, models["matcher"].card.options["width"]))
    looks = (looks / np.linalg.norm(looks, axis=1, keepdims=True)).astype(np.float32)
    reports, truth = [], {}
    for image in noisy_boxes(SCENARIO):
        geometry = image.geometry if image.camera in calibrated else CameraGeometry(1280, 720)
        found = Detections(image.boxes, image.scores, image.labels)
        report = reporter.report(image.camera, image.stamp_ns, geometry, found)
        stamps = np.full(len(found), image.stamp_ns)
        coarse = Descriptors.of(models["embedding"].hash, looks[image.identities % LOOKS], stamps)
        reports.append((image.stamp_ns, replace(report, coarse=coarse)))
        truth |= {
            (image.stamp_ns, t): i for t, i in zip(report.track_ids, image.identities, strict=True)
        }
    pipeline = Pipeline(Settings(), models)
    return pipeline.fusion, list(pipeline.fuse(reports))[-40:], truth


@pytest.mark.parametrize("calibrated", [(), ("southwest",)], ids=["none", "one"])
def test_views_are_learnt_from_the_traffic_and_then_merge_by_position(calibrated):
    fusion, moments, truth = run(calibrated)
    assert list(fusion.health()) == ["northeast", "southwest"]
    right = merged = same = 0
    for moment in moments:
        seen = moment.observations
        identities = np.array(
            [truth[key] for key in zip(seen.stamps_ns, seen.track_ids, strict=True)]
        )
        across = seen.cameras[:, None] < seen.cameras
        ours = across & (seen.vehicle_ids[:, None] == seen.vehicle_ids)
        theirs = across & (identities[:, None] == identities)
        right, merged, same = (
            right + (ours & theirs).sum(),
            merged + ours.sum(),
            same + theirs.sum(),
        )
    assert right / merged > 0.97
    assert right / same > 0.8
    # A map that fusion made up is not published.
    assert np.isnan(moments[-1].vehicles.states).all() == (not calibrated)


def test_a_calibrated_car_that_passes_takes_nothing_from_an_uncalibrated_site():
    fusion, moments, _ = run(())
    placement, now_ns = fusion.calibration.placement, moments[-1].stamp_ns + 10**8
    geometry = replace(next(noisy_boxes(SCENARIO)).geometry, carrier="car1")
    nothing = Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int))
    fusion.add(
        Reporter(PerceptionSettings()).report("car1/front", now_ns, geometry, nothing), now_ns
    )
    [moment] = fusion.advance(now_ns, flush=True)
    assert sorted(placement.homographies()) == ["northeast", "southwest"]
    assert len({*moment.vehicles.ids} & {*moments[-1].vehicles.ids}) > len(moments[-1].vehicles) / 2
