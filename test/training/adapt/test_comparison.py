import pytest

from training.adapt.comparison import Comparison
from training.tables import Table

GOOD = {"box_recall": 0.9, "box_precision": 0.9, "merge_precision": 1.0}


def faults(**changes):
    rows = {name: GOOD | changes.get(name, {}) for name in ("large", "default", "adapted")}
    return Comparison(Table(title="", rows=rows), {}).faults


def test_a_bundle_that_is_about_as_good_as_the_others_has_no_fault():
    assert faults(adapted={"box_recall": 0.85}) == []


@pytest.mark.parametrize(
    ("default", "adapted", "other"), [(0.9, 0.75, "default"), (0.5, 0.6, "large")]
)
def test_one_that_is_clearly_worse_than_either_has(default, adapted, other):
    [fault] = faults(default={"box_recall": default}, adapted={"box_recall": adapted})
    assert "it misses vehicles" in fault
    assert f"the {other} models" in fault
