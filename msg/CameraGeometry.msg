# A camera at one instant. It is calibrated by k and pose, or by homography, or not at all.

uint32 width
uint32 height

# As in sensor_msgs/CameraInfo, for the image as it was sent. k[0] == 0 means no lens is known.
float64[9] k
string distortion_model
float64[] d

# The optical frame in the map. A covariance of zeros means that none is known.
bool has_pose
geometry_msgs/PoseWithCovariance pose

# Row-major, from pixels to the ground in the map. Empty if there is none.
float64[<=9] homography

# The map's z of the road.
float64 ground_height

# Seconds that are added to the camera's stamps to give the site's time.
float64 clock_offset

# The vehicle that carries the camera. Empty for a fixed camera.
string carrier
