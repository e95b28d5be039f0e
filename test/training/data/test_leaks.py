from dataclasses import replace

from reid_ros.models.bundle import Model, load_models
from training.data.layouts import read_dataset
from training.data.leaks import leak_warning


def test_only_the_shipped_weights_on_their_own_training_data_get_a_warning(real_data, toy):
    shipped, crops = load_models(), read_dataset(real_data / "data/two_camera_crops")
    assert "trained on two_camera_crops" in leak_warning(shipped, replace(crops, name="renamed"))
    assert not leak_warning(shipped, read_dataset(toy))
    card = shipped["embedding"].card.model_copy(update={"training_data": "two_camera_crops"})
    assert not leak_warning({"embedding": Model(card, toy)}, crops)
