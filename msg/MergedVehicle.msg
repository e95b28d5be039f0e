# One real vehicle.

# Lasts as long as the vehicle is known, is never reused, and is below 2^53.
uint64 id
Label label
float32 existence_probability

# False where only uncalibrated cameras have seen it. Pose, twist and size then mean nothing.
bool has_position
# The middle of its body, with x ahead.
geometry_msgs/PoseWithCovariance pose
# In the header's frame, not in the vehicle's.
geometry_msgs/TwistWithCovariance twist
# Length, width and height in metres.
geometry_msgs/Vector3 size

builtin_interfaces/Time last_seen
bool carries_camera

# Ids that were listed on their own before they proved to be this vehicle: the 16 newest.
uint64[] absorbed_ids

# The detections since the last list. Empty while the vehicle is only predicted.
Observation[] observations
