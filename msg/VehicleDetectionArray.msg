# One camera's report on one image. It stands alone, so a lost one does no harm.

# The image's own stamp, and the map frame that the geometry is in.
std_msgs/Header header
string camera

# Differs each time that the sender starts, and counts this camera's reports within that run.
uint64 run_id
uint64 sequence

CameraGeometry geometry

# The score at which this detector's box is as likely a vehicle as not.
float32 even_score 0.5

# The hashes of the models behind the descriptors. Those of different models are never compared.
string coarse_model
string fine_model

VehicleDetection[] detections
