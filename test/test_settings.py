from pathlib import Path

import pytest

from reid_ros.errors import InputError
from reid_ros.settings import Settings, read_settings

ROOT = Path(__file__).parents[1]


def read(tmp_path, text):
    (tmp_path / "config.yaml").write_bytes(text.encode())
    return read_settings(tmp_path / "config.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "fusion:\n  merge_probability: 0.95\n",
        "fusion.merge_probability: 0.95",
        "fusion: {merge_probability: 95e-2}",
        "\ufeffperception:\r\n  # min_score: 1\r\nfusion:\r\n  merge_probability: .95\r\n",
    ],
)
def test_a_setting_is_read_however_it_is_written(tmp_path, text):
    assert read(tmp_path, text).fusion.merge_probability == 0.95


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fusion: {merge_probabilty: 0.95}", "Did you mean 'fusion.merge_probability'"),
        ("fusion: {merge_probability: 2}", "fusion.merge_probability: .* less than 1"),
        ("fusion: {deadline_s: true}", "fusion.deadline_s"),
        ("fusion: {deadline_s: .nan}", "fusion.deadline_s"),
        ("device: cpu\ndevice: cuda", "line 2.*'device' stands twice"),
        ("fusion.rerank: no\nfusion: {rerank: yes}", "'fusion.rerank' stands twice"),
        ("fusion:\n\trerank: no", "line 2: not valid YAML"),
        ("- device", "name: value"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_the_example_file_holds_the_defaults():
    assert read_settings(ROOT / "config/intersection.yaml") == Settings()
