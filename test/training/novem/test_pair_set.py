import pandas
import pytest


def test_only_the_papers_split_shares_vehicles_between_training_and_test(train, toy, tmp_path):
    train("novem-pairs", toy / "all.csv", tmp_path, {"count": 1000})
    crops = pandas.read_csv(tmp_path / "crops.csv", index_col="path")
    pairs = pandas.read_csv(tmp_path / "pairs.csv")
    first, second = (crops.loc[pairs[side]].reset_index() for side in ("first", "second"))
    assert (pairs["same"] == (first["identity"] == second["identity"])).all()
    assert (set(first["camera"]), set(second["camera"])) == ({"cam0"}, {"cam1"})
    parts = pairs.groupby(["split", "part"])["same"]
    assert parts.size()["paper"].to_dict() == {"test": 200, "train": 760, "validation": 40}
    assert parts.mean().tolist() == pytest.approx([0.28] * 6, abs=0.01)
    seen = {
        part: {*first["identity"][rows], *second["identity"][rows]}
        for part, rows in parts.groups.items()
    }
    assert seen["paper", "train"] & seen["paper", "test"]
    assert (
        not (seen["disjoint", "train"] | seen["disjoint", "validation"]) & seen["disjoint", "test"]
    )
