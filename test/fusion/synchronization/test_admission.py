from dataclasses import replace

import numpy as np
import pytest

from reid_ros.cameras.lens import Lens
from reid_ros.core.limits import MAX_CAMERAS
from reid_ros.core.report import Descriptors
from reid_ros.fusion.synchronization.admission import OTHERS
from reid_ros.settings import FusionSettings, settings_from

S = 10**9


def found(**changes):
    return lambda r: replace(r, detections=replace(r.detections, **changes))


def geometry(**changes):
    return lambda r: replace(r, geometry=replace(r.geometry, **changes))


def posed(*translation):
    return lambda r: geometry(pose=replace(r.geometry.pose, translation=np.array(translation)))(r)


def coarse(width, value):
    vectors = np.full((3, width), value, np.float32)
    return lambda r: replace(r, coarse=Descriptors.of("m", vectors, np.ones(3, int)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (found(boxes=np.full((3, 4), np.nan)), "box"),
        (found(boxes=np.full((3, 4), 1e12)), "box"),
        (found(boxes=np.full((3, 4), 1e-30)), "box"),
        (found(scores=np.array([0.5, np.nan, 0.5])), "score"),
        (found(labels=np.array([0, 0, 9])), "label"),
        (lambda r: replace(r, detections=r.detections[np.zeros(1001, int)]), "over 1000 boxes"),
        (lambda r: replace(r, track_ids=np.ones(3, int)), "share a track id"),
        (lambda r: replace(r, viewpoints=np.full(3, -7)), "viewpoint"),
        (lambda r: replace(r, even_score=1.0), "even_score"),
        (lambda r: replace(r, stamp_ns=2**31 * S), "stamp"),
        (geometry(clock_offset_s=np.inf), "clock offset"),
        (geometry(width=10**6), "over 8192 pixels"),
        (geometry(position_sigma_m=1e30), "covariance"),
        (geometry(carrier="x" * 1000), "characters"),
        (geometry(lens=Lens(np.diag([700.0, 0, 1]))), "lens"),
        (geometry(homography=np.ones((3, 3))), "homography"),
        (posed(1e30, 0, 9), "off the Earth"),
        (posed(0, np.nan, 9), "off the Earth"),
        (coarse(10_000, 1), "descriptors"),
        (coarse(8, 1e30), "descriptor"),
    ],
)
def test_an_absurd_report_is_refused_and_counted_and_changes_nothing(make_road, change, cause):
    road = make_road()
    moment = road.circle(0.5, lambda report: change(report) if report.camera == "north" else report)
    sender = road.fusion.admission.senders["north"]
    assert cause in sender.refusal
    assert sender.counts == {"refused": 5} == {"refused": road.fusion.counts["refused_reports"]}
    assert (moment.cameras, len(moment.vehicles)) == (("south",), 3)


def test_a_flood_is_cut_to_the_highest_rate_and_then_forgiven(make_road):
    road = make_road(max_rate_hz=20.0)
    report = road.report("north", [])
    admitted = sum(road.fusion.admit(report, step * S // 1000) for step in range(10_000))
    assert admitted == pytest.approx(20 * (10 + 2), abs=3)
    assert all(road.fusion.admit(report, 11 * S + step * S // 10) for step in range(100))


@pytest.mark.parametrize("allowed", ["south, car*", ["/south", "car1/front"]])
def test_only_allowed_cameras_count(make_road, allowed):
    road = make_road()
    road.fusion.retune(settings_from({"fusion.allowed_cameras": allowed}, "test").fusion)
    assert road.circle(0.2).cameras == ("south",)
    assert road.fusion.admission.allows("car1/front")


def test_endless_new_names_take_bounded_room_and_make_way_once_silent(make_road):
    road = make_road()
    road.circle(0.2)
    empty = road.report("north", [])
    moment = road.send([replace(empty, camera=f"car{number}") for number in range(3 * MAX_CAMERAS)])
    senders = road.fusion.admission.senders
    assert (len(moment.cameras), len(senders)) == (MAX_CAMERAS, 2 * MAX_CAMERAS + 1)
    assert "256 cameras already" in senders[OTHERS].refusal

    road.frame += 7000
    assert len(road.circle(1).vehicles) == 3
    assert set(senders) == {"north", "south"}
    assert "late" in road.send([replace(empty, camera="late", stamp_ns=road.now_ns)]).cameras


def test_lost_reports_and_two_senders_of_one_name_are_counted(make_road):
    road = make_road()
    report = road.report("north", [])
    for run_id, sequence in ((1, 1), (1, 4), (2, 1), (1, 5)):
        road.fusion.admit(replace(report, run_id=run_id, sequence=sequence), road.now_ns)
    counts = road.fusion.admission.senders["north"].counts
    assert (counts["reports"], counts["lost"], counts["clashes"]) == (4, 2, 1)


def test_a_new_merge_probability_keeps_the_vehicles_and_their_ids(make_road):
    road = make_road()
    before = road.circle(2).vehicles.ids.tolist()
    road.fusion.retune(FusionSettings(merge_probability=0.99))
    road.circle(1)
    assert all(moment.vehicles.ids.tolist() == before for moment in road.moments[20:])
