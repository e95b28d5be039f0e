import json
import re


def test_the_demo_runs_the_real_nodes_and_prints_a_synthetic_score(reid, tmp_path):
    result = reid("demo", "--seconds", 2, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "synthetic" in result.stdout
    assert "out/demo-1/vehicles.csv" in result.stdout
    assert float(re.search(r" idf1 +([\d.]+)", result.stdout)[1]) > 0.7
    assert float(re.search(r"merge_precision +([\d.]+)", result.stdout)[1]) > 0.95
    assert "out/demo-1/report.html" in result.stdout
    assert 'id="data-film-3-0"' in (tmp_path / "out/demo-1/report.html").read_text()
    summary = json.loads((tmp_path / "out/demo-1/summary.json").read_text())
    assert summary["complete"]
    assert {"detect", "fuse"} <= summary["ms_per_image"].keys()
    assert all(camera["images"] > 5 for camera in summary["cameras"].values())
    assert any("agreement" in camera for camera in summary["cameras"].values())


def test_the_demo_leaves_a_folder_with_files_alone(reid, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert reid("demo", "--out", tmp_path).returncode == 2
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
