import shutil

import numpy as np
import pytest

from reid_ros.errors import InputError
from reid_ros.fusion.tracking.model import AssociationModel
from reid_ros.models.bundle import Model, load_models
from reid_ros.settings import FusionSettings
from training.association.examples import refereed
from training.association.figures import figures_of
from training.association.scenes import simulated_scene


@pytest.mark.slow
def test_of_the_merges_with_a_probability_near_p_about_p_are_right_at_unseen_sites():
    model, rng = AssociationModel.load(load_models()["association"]), np.random.default_rng(0)
    scenes = map(simulated_scene, range(900_000, 900_025))
    figures = figures_of(refereed(scene, model, FusionSettings(), rng) for scene in scenes)
    assert figures["calibration error"] < 0.03
    assert figures["right merges"] > 0.96
    assert figures["idf1"] > 0.8


def test_damaged_weights_are_named(tmp_path):
    shipped = load_models()["association"]
    shutil.copy(load_models()["matcher"].weights, tmp_path / shipped.weights.name)
    with pytest.raises(InputError, match=r"association model .* is damaged"):
        AssociationModel.load(Model(shipped.card, tmp_path))
