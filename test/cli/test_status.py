def test_without_nodes_it_names_the_likely_causes(reid):
    result = reid("status", "--wait", 0.2)
    [line] = result.stderr.splitlines()
    assert (result.returncode, "ROS_DOMAIN_ID" in line) == (2, True)
