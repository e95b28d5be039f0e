import shutil

import pytest

from reid_ros.errors import InputError


def test_a_folder_with_other_files_is_left_alone(train, toy, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        train("novem-pairs", toy, tmp_path, {})
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_a_finished_run_is_not_redone_or_mixed_with_another(train, toy, tmp_path):
    first = train("novem-pairs", toy, tmp_path, {"count": 100})
    (tmp_path / "pairs.csv").write_text("corrected")
    assert train("novem-pairs", toy, tmp_path, {"count": 100}) == first
    with pytest.raises(InputError, match="whose count is 100, not 200"):
        train("novem-pairs", toy, tmp_path, {"count": 200})
    assert (tmp_path / "pairs.csv").read_text() == "corrected"


def test_corrected_labels_are_not_answered_with_old_results(train, toy, tmp_path):
    labels = shutil.copytree(toy, tmp_path / "data") / "all.csv"
    train("novem-pairs", labels, tmp_path / "out", {"count": 100})
    labels.write_text(labels.read_text().replace("red", "maroon"))
    with pytest.raises(InputError, match="labels' hash"):
        train("novem-pairs", labels, tmp_path / "out", {"count": 100})


def test_a_run_that_was_refused_does_not_hold_its_folder(train, toy, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'cam1'"):
        train("novem-pairs", toy / "all.csv", tmp_path, {"cameras": ["cam0", "cam11"]})
    assert train("novem-pairs", toy / "all.csv", tmp_path, {"count": 100})
