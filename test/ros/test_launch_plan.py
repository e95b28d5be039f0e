import pytest

from reid_ros.errors import InputError
from reid_ros.ros.launch_plan import plan


@pytest.mark.parametrize(
    ("given", "executables"),
    [
        ({}, ["perception_node", "fusion_node"]),
        ({"role": "fusion"}, ["fusion_node"]),
        ({"role": "perception", "topics": "/car1/*"}, ["perception_node"]),
    ],
)
def test_the_role_chooses_the_nodes(given, executables):
    assert [node.executable for node in plan(given)] == executables


def test_a_bag_adds_a_player_and_puts_the_nodes_on_its_clock(rendered_scene):
    perception, fusion, player = plan({"bag": str(rendered_scene / "bag"), "namespace": "site_1"})
    assert perception.parameters["use_sim_time"] is fusion.parameters["use_sim_time"] is True
    assert (player.executable, player.namespace) == ("player_node", "/site_1")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"camera": "site.yaml"}, "Did you mean 'cameras'"),
        ({"role": "perception"}, "needs topics"),
        ({"role": "fuson"}, "Did you mean 'fusion'"),
        ({"namespace": "1 st"}, "ROS name"),
        ({"cameras": "nowhere.yaml"}, "nowhere.yaml: No such file"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_node_starts(given, message):
    with pytest.raises(InputError, match=message):
        plan(given)
