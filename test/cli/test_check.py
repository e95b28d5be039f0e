import re

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cli.main import app
from reid_ros.errors import InputError


def check(*arguments):
    """Its status, its table by camera and column, and its other lines."""
    result = CliRunner().invoke(app, ["check", *map(str, arguments)], catch_exceptions=False)
    head, *lines = result.stdout.splitlines()
    columns = [(title[0], title.start()) for title in re.finditer(r"\S+( \S+)*", head)]
    others = [line for line in lines if re.match(r"(error|warning|note): |This is", line)]
    rows = [
        {title: line[start:].partition("  ")[0] for title, start in columns}
        for line in lines
        if line not in others
    ]
    return result.exit_code, {row["camera"]: row for row in rows}, others


def test_a_bags_cameras_are_shown_with_their_topics_and_what_is_skipped_is_named(
    rewrite, rendered_scene
):
    def change(topic, message):
        drawn = [("/yolo/dbg_image/compressed", message)] * topic.startswith("/northeast/image")
        return [(topic.replace("/camera_info", "/image_raw/camera_info"), message), *drawn]

    status, rows, (skipped, _) = check(rewrite(change))
    entries = read_cameras_file(rendered_scene / "cameras.yaml").cameras
    assert (status, rows.keys()) == (0, entries.keys())
    assert {(row["state"], row["image"], row["rate (Hz)"]) for row in rows.values()} == {
        ("ok", "1280x720", "5")
    }
    row, entry = rows["northeast"], entries["northeast"]
    assert row["topic"] == "/northeast/image_raw/compressed"
    assert row["camera_info"] == "/northeast/image_raw/camera_info"
    assert float(row["height (m)"]) == pytest.approx(entry.translation[2], abs=0.06)
    field_deg = np.degrees(2 * np.arctan(640 / entry.k[0]))
    assert float(row["lens"].split()[0]) == pytest.approx(field_deg, rel=0.1)
    assert sum("moving" in row["calibration"] for row in rows.values()) == 1
    assert skipped.startswith("note: /yolo/dbg_image/compressed is skipped")


def test_a_camera_without_a_lens_is_told_its_cause_once(rewrite):
    bag = rewrite(lambda topic, message: [(topic, message)] * (topic != "/northeast/camera_info"))
    status, rows, (warning, _) = check(bag, "--since", 1)
    assert (status, rows["northeast"]["state"]) == (0, "warning")
    assert warning.startswith("warning: northeast: It has no CameraInfo")


def test_a_calibration_that_cannot_be_right_gives_status_2(boxes_scene, tmp_path):
    site = yaml.safe_load((boxes_scene / "cameras.yaml").read_text())
    entry = site["cameras"]["northeast"]
    entry["rotation_xyzw"] = np.roll(entry["rotation_xyzw"], 1).tolist()
    (tmp_path / "cameras.yaml").write_text(yaml.safe_dump(site))
    status, rows, lines = check(boxes_scene / "boxes.csv", "--cameras", tmp_path / "cameras.yaml")
    assert (status, [name for name in rows if rows[name]["state"] != "ok"]) == (2, ["northeast"])
    assert lines[0].startswith("error: northeast: ")
    assert "quaternion" in lines[0]


def test_pictures_show_a_wrong_height_and_stamps_in_another_unit(rewrite):
    def change(topic, message):
        if topic == "/tf_static":
            for link in message.transforms:
                link.transform.translation.z *= 3.28 if "northeast" in link.child_frame_id else 1
        elif topic.startswith("/southwest/image"):
            stamp = message.header.stamp
            stamp.sec, stamp.nanosec = divmod(stamp.sec * 1000 + stamp.nanosec // 10**6, 10**9)
        return [(topic, message)]

    status, _, lines = check(rewrite(change))
    errors = dict(line.split(": ", 2)[1:] for line in lines if line.startswith("error"))
    assert (status, errors.keys()) == (2, {"northeast", "southwest"})
    assert "over the road" in errors["northeast"]
    assert "milliseconds" in errors["southwest"]


def test_a_part_beyond_the_recordings_end_is_refused(boxes_scene):
    with pytest.raises(InputError, match="ends before --since"):
        check(boxes_scene / "boxes.csv", "--cameras", boxes_scene / "cameras.yaml", "--since", 99)
