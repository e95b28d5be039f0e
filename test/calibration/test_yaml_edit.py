import pytest
import yaml

from reid_ros.calibration.yaml_edit import with_value, without

BLOCK = """\
a:
  areas:  # Two.
  - [1, 2]  # The poster.
  - - 3
    - 4

# Of b.
b: 1
"""


def test_comments_within_and_after_a_replaced_value_stay():
    assert with_value(BLOCK, ["a", "areas"], [5]) == (
        "a:\n  # Two.\n  # The poster.\n  areas: [5]\n\n# Of b.\nb: 1\n"
    )


def test_comments_within_and_after_a_removed_value_stay():
    assert without(BLOCK, ["a", "areas"]) == "a:\n  # Two.\n  # The poster.\n\n# Of b.\nb: 1\n"


def test_a_new_key_goes_before_the_next_ones_comment():
    assert with_value(BLOCK, ["a", "c", "d"], 1) == BLOCK.replace("4\n", "4\n  c:\n    d: 1\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{x: 1, y: 2}", "{y: 2}"),
        ("{y: 2, x: [1]}", "{y: 2}"),
        ("x: 1\ny: 2", "y: 2"),
        ("y: 2\nx: 1  # Why.\n", "y: 2\n# Why.\n"),
    ],
)
def test_a_key_is_removed_wherever_it_stands(old, new):
    assert without(old, ["x"]) == new


def test_an_edit_never_reaches_those_that_share_the_value():
    old = "a: &all\n  x: &x [1]\n  y: z\nb: *all\nc: {<<: *all}\nd: *x\n"
    same = {"x": [1], "y": "z"}
    assert yaml.safe_load(with_value(old, ["a", "x"], 2)) == (
        {"a": {"x": 2, "y": "z"}, "b": same, "c": same, "d": [1]}
    )
    assert yaml.safe_load(without(old, ["b", "x"])) == (
        {"a": same, "b": {"y": "z"}, "c": same, "d": [1]}
    )
    assert yaml.safe_load(without(old, ["c", "x"], []))["c"] == {"x": [], "y": "z"}


def test_a_key_is_found_however_its_accent_is_written():
    assert with_value("e\u0301: 1\n", ["\u00e9"], 2) == "e\u0301: 2\n"
