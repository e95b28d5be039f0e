# The merged list, in which each real vehicle stands once.

# The time that all states are predicted to, and the map frame.
std_msgs/Header header
MergedVehicle[] vehicles

# The cameras that are reporting. With none, an empty list means blind, not an empty road.
string[] live_cameras
