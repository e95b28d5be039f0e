"""Small inputs, cut from a real scene, with the mistakes and oddities that users bring."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from reid_ros.cli.main import app
from reid_ros.errors import InputError


class Result:
    def __init__(self, arguments, out):
        try:
            app(arguments, standalone_mode=False)
            self.refused = False
        except InputError:
            self.refused = True
        self.summary = json.loads((out / "summary.json").read_text())
        self.said = " ".join(trouble["text"] for trouble in self.summary["troubles"])
        self.vehicles = self.summary["counts"]["vehicles"]
        self.listed = pd.read_csv(out / "vehicles.csv")

    def misses_m(self, clean):
        """From each listed position to the nearest that the clean run lists at about that time."""
        ours, theirs = (run.listed.dropna(subset="x") for run in (self, clean))
        apart = np.abs(np.subtract.outer(*((t.x + 1j * t.y).to_numpy() for t in (ours, theirs))))
        lags_ns = np.abs(np.subtract.outer(ours.stamp_ns.to_numpy(), theirs.stamp_ns.to_numpy()))
        return np.where(lags_ns < 2e8, apart, np.inf).min(axis=1)


@pytest.fixture(scope="module")
def run(real_data, tmp_path_factory):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    tool = [sys.executable, real_data / "tools/field_cases.py", tmp_path_factory.mktemp("cases")]
    printed = subprocess.run(tool, capture_output=True, text=True, check=True).stdout
    commands = [line.partition(" # ")[0].split()[1:] for line in printed.splitlines()]
    results = {}

    def result(name):
        if name not in results:
            out = tool[-1] / name / "out"
            results[name] = Result(next(c for c in commands if c[-1] == str(out)), out)
        return results[name]

    return result


def test_the_clean_cases_give_no_warning(run):
    assert (run("clean_boxes").said, run("clean_pictures").said) == ("", "")
    assert 10 <= run("clean_boxes").vehicles <= 14  # The labels have ten.


@pytest.mark.parametrize(
    ("name", "clean", "note"),
    [
        ("road_at_40_m", "clean_boxes", "z = 40."),
        ("world_frame", "clean_boxes", ""),
        ("slow_tf", "clean_boxes", ""),
        ("other_labels", "clean_boxes", ""),
        ("bayer_jpeg", "clean_pictures", ""),
        ("nv21", "clean_pictures", ""),
        ("debug_picture", "clean_pictures", "/yolo/dbg_image is skipped"),
    ],
)
def test_an_oddity_gives_the_clean_result(run, name, clean, note):
    result = run(name)
    assert (result.refused, result.summary["warnings"]) == (False, [])
    assert note in result.said
    assert result.vehicles == pytest.approx(run(clean).vehicles, rel=0.25)
    assert np.median(result.misses_m(run(clean))) < 0.5


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("one_frame_name", "share the frame 'camera_optical'"),
        ("needle_lens", "field of view"),
        ("wxyz", "order w, x, y, z"),
        ("inverted_homography", "other direction"),
        ("milliseconds", "milliseconds"),
        ("corner_boxes", "two corners"),
    ],
)
def test_a_mistake_is_named_and_refused(run, name, cause):
    result = run(name)
    assert result.refused
    assert cause in result.said
    if name == "one_frame_name":
        assert np.percentile(result.misses_m(run("clean_boxes")), 90) < 3
    else:
        assert result.listed.x.isna().all()


@pytest.mark.parametrize("name", ["interlaced", "bare_stream"])
def test_an_unusual_video_shows_its_vehicles_at_its_own_rate(run, name):
    assert run(name).vehicles >= 6
    assert set(np.diff(run(name).listed.stamp_ns.unique())) == {200_000_000}
