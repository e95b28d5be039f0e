import pytest

from training.novem.simulated_colours import colour_name


@pytest.mark.parametrize(
    ("name", "rgb"),
    [
        ("black", (0, 0, 0)),
        ("grey", (128, 128, 128)),
        ("white", (245, 245, 245)),
        ("red", (220, 20, 60)),
        ("orange", (255, 140, 0)),
        ("brown", (139, 69, 19)),
        ("yellow", (255, 215, 0)),
        ("green", (0, 100, 0)),
        ("blue", (0, 0, 128)),
    ],
)
def test_css_colours_get_their_everyday_names(name, rgb):
    assert colour_name(rgb[::-1]) == name


def test_the_simulator_adds_a_colour_head_and_the_table_says_so(train, toy, tiny, tmp_path):
    changes = tiny | {"simulated_scenes": 1, "epochs": 1}
    table = train("novem-attributes", toy, tmp_path, changes)["Attribute heads"]
    assert list(table.rows) == ["colour"]
    assert "with colours from the simulator" in table.note
