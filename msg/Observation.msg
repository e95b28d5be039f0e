# One detection that was merged into a vehicle.

string camera
# The image's own stamp.
builtin_interfaces/Time stamp
# As in the camera's VehicleDetectionArray.
uint64 track_id
Box box
float32 score
Label label

# That the box shows the same vehicle as the other cameras' boxes. 1 if there are no others.
float32 match_probability

# The parts of that probability's log-odds. One that is missing is 0.
float32 position_evidence
float32 siamese_evidence
float32 reranking_evidence
