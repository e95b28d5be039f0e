"""The ROS 2 layer: nodes, message conversion and the launch plan."""
