# One box of one image.

uint8 CUT_LEFT=1
uint8 CUT_TOP=2
uint8 CUT_RIGHT=4
uint8 CUT_BOTTOM=8

int8 VIEWPOINT_UNKNOWN=-1
int8 VIEWPOINT_FRONT=0
int8 VIEWPOINT_BACK=1
int8 VIEWPOINT_SIDE=2

# Holds within one camera and one run of the sender.
uint64 track_id
Box box
float32 score
Label label

# The edges that the image's border cuts, as a sum of CUT_*.
uint8 truncation
int8 viewpoint -1

# The whole vehicle, and its windshield.
Descriptor coarse
Descriptor fine
