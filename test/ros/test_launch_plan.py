import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from reid_ros.errors import InputError
from reid_ros.ros.launch_plan import plan


@pytest.mark.parametrize(
    ("given", "executables"),
    [
        ({}, ["perception_node", "fusion_node", "viewer_node"]),
        ({"role": "fusion"}, ["fusion_node", "viewer_node"]),
        ({"role": "fusion", "viewer": "False"}, ["fusion_node"]),
        ({"role": "perception", "topics": "/car1/*"}, ["perception_node"]),
    ],
)
def test_the_role_chooses_the_nodes(given, executables):
    assert [node.executable for node in plan(given)] == executables


def test_a_bag_adds_a_player_and_puts_the_nodes_on_its_clock(rendered_scene):
    perception, fusion, _, player = plan(
        {"bag": str(rendered_scene / "bag"), "namespace": "site_1"}
    )
    assert perception.parameters["use_sim_time"] is fusion.parameters["use_sim_time"] is True
    assert (player.executable, player.namespace) == ("player_node", "/site_1")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"camera": "site.yaml"}, "Did you mean 'cameras'"),
        ({"role": "perception"}, "needs topics"),
        ({"role": "fuson"}, "Did you mean 'fusion'"),
        ({"namespace": "1 st"}, "ROS name"),
        ({"sync": "complete_set"}, "Did you mean 'complete_sets'"),
        ({"autostart": "yes"}, "true or false"),
        ({"slop_s": "nan"}, "above 0"),
        ({"cameras": "nowhere.yaml"}, "nowhere.yaml: No such file"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_node_starts(given, message):
    with pytest.raises(InputError, match=message):
        plan(given)


def test_each_vehicles_perception_has_a_name_of_its_own():
    names = [plan({"role": "perception", "topics": f"/car{n}/*"})[0].name for n in (1, 2)]
    assert names == ["perception_car1", "perception_car2"]


def test_a_crash_restarts_a_node_but_a_bag_still_ends(rendered_scene):
    live, *_ = plan({})
    assert [live.after_exit(status, 99) for status in (-9, 1, 2)] == ["restart", "restart", "stop"]
    played, *_, player = plan({"bag": str(rendered_scene / "bag")})
    assert (played.after_exit(1, 0), played.after_exit(1, 3)) == ("restart", "stop")
    assert player.after_exit(0, 0) == "stop"


@pytest.mark.skipif(bool(find_spec("message_filters")), reason="message_filters is installed")
def test_complete_sets_name_the_package_that_they_lack():
    with pytest.raises(InputError, match="needs the ROS package message_filters"):
        plan({"sync": "complete_sets"})


def test_rviz_opens_the_layout_and_may_be_closed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs rviz2"):
        plan({"rviz": "true"})
    (tmp_path / "rviz2").touch(0o755)
    *_, rviz = plan({"rviz": "true", "namespace": "site_1"})
    layout = Path(rviz.arguments[1]).read_text()
    assert ("/reid/markers", "/site_1/markers") in rviz.remappings
    assert set(re.findall(r"Value: (/reid/\S+)", layout)) <= dict(rviz.remappings).keys()
    assert rviz.after_exit(0, 0) == "go on"
