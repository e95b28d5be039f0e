import tempfile
import tracemalloc

import numpy as np
import pytest

from reid_ros.errors import InputError
from reid_ros.recordings.external_sort import ExternalSort

ROW = np.dtype([("time_ns", np.int64), ("number", np.int64)])
TIMES = np.random.default_rng(0).integers(0, 300, 2000)


def rows_at(times):
    rows = np.zeros(len(times), ROW)
    rows["time_ns"], rows["number"] = times, range(len(times))
    return rows


@pytest.mark.parametrize("times", [TIMES, np.sort(TIMES), -np.sort(TIMES)])
def test_rows_come_in_order_and_no_time_is_split(times):
    rows = rows_at(times)
    blocks = list(ExternalSort(np.array_split(rows, 70), run_length=200).blocks())
    merged = np.concatenate(blocks)
    assert merged["time_ns"].tolist() == sorted(times)
    assert sorted(merged.tolist()) == sorted(rows.tolist())
    assert sum(len(set(block["time_ns"])) for block in blocks) == len(set(times))


@pytest.mark.parametrize("distinct", [1, 10**9])
def test_memory_holds_a_few_runs_at_most(distinct):
    rng = np.random.default_rng(0)
    parts = (rows_at(rng.integers(0, distinct, 5000)) for _ in range(100))
    tracemalloc.start()
    count = sum(map(len, ExternalSort(parts, run_length=25_000).blocks()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 500_000
    assert peak < count * ROW.itemsize / 2


def test_a_temporary_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(InputError, match=r"gone: .* Set TMPDIR"):
        ExternalSort([rows_at([1])])
