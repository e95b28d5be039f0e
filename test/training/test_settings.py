import pytest

from reid_ros.errors import InputError
from training.recipes import RECIPES
from training.settings import overridden

PAPER = RECIPES["c2f"].defaults


def test_dotted_and_nested_names_change_one_setting_and_keep_its_neighbours():
    changed = overridden(PAPER, {"fine.epochs": "3", "coarse": {"margin": 0.7}, "evaluate.k": 5})
    assert (changed.fine.epochs, changed.coarse.margin, changed.evaluate.k) == (3, 0.7, (5,))
    assert (changed.fine.margin, changed.fine.width) == (0.5, 152)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"coarse.margn": 1}, "Did you mean 'coarse.margin'"),
        ({"coarse.epochs": 0}, "coarse.epochs: .*greater than 0"),
        ({"coarse.margin": "nan"}, "coarse.margin: .*finite"),
        ({"windshield.backbone": "resnet18"}, "COCO's weights need resnet50"),
    ],
)
def test_a_wrong_setting_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        overridden(PAPER, changes)


def test_the_defaults_are_the_papers():
    values = {name: value for name, value, _ in PAPER.listed()}
    values |= {name: value for name, value, _ in RECIPES["novem"].defaults.listed()}
    published = {
        "softmax": {"epochs": 80, "pairs": 32, "learning_rate": 0.01, "decay_at": (45, 70)},
        "coarse": {
            "epochs": 300,
            "margin": 0.3,
            "learning_rate": 2e-4,
            "decay": 0.85,
            "width": 224,
        },
        "viewpoint": {"epochs": 150, "hidden": 256, "learning_rate": 0.01, "decay": 0.9},
        "windshield": {"epochs": 50, "batch": 4, "learning_rate": 0.005, "weight_decay": 5e-4},
        "fine": {"epochs": 240, "identities": 17, "pictures": 8, "height": 62, "mirror": False},
        "evaluate": {"k": (10, 20, 30, 50), "draws": 20},
        "network": {"hidden": (512, 256, 64), "batch": 256, "learning_rate": 0.001},
    }
    for stage, settings in published.items():
        assert {name: values[f"{stage}.{name}"] for name in settings} == settings
