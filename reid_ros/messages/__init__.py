"""Reports and lists as ROS messages, for rclpy's types and a bag's alike."""
