"""What tracking assumes about cameras and traffic. The association model is fitted on top."""

import numpy as np

from reid_ros.labels import CLASSES

# Each class, by its label.
USUAL_SIZES_M = np.array([kind.size_m for kind in CLASSES])
SIZE_PRECISIONS = np.linalg.inv(
    [
        np.diag(np.square(k.size_sigma_m)) + np.outer(k.scale_sigma_m, k.scale_sigma_m)
        for k in CLASSES
    ]
)
ROOFS = np.array([kind.roof for kind in CLASSES])
SPEEDS_MPS = np.array([kind.speed_mps for kind in CLASSES], float)
TOP_SPEEDS_MPS = np.array([kind.top_speed_mps for kind in CLASSES], float)
AGILITIES = np.array([kind.agility for kind in CLASSES], float)

# How a box differs from the outline of its road user.
BODY = (0.97, 0.97, 0.58)
"""The shares of length, width and height that the part under the windows has."""
SHAPE_SIGMAS = (0.12, 0.08, 0.12)
"""Of length, width and height, as one view shows them."""
SCALE_SIGMA = 0.08
HOMOGRAPHY_LOOSENESS = 1.5
"""A homography says nothing of heights, so its boxes' shapes are this much less sure."""
EDGE_SIGMA_M, EDGE_SIGMA_PX = 0.026, 1.5
"""The first is for each metre of length."""
CUT_EDGE, CUT_EDGE_SIGMA = 0.15, 0.33
"""How much of its length goes on past an edge that the picture's border cuts."""
COVERED = 0.25
"""The same past an edge that a nearer road user covers, as a share of that."""
GROUND_SIGMA_M, AIM_SIGMA_RAD = 0.1, 0.003
PITCHING_SIGMA_RAD = 0.005
"""Of a vehicle under a camera, against the road ahead."""
STAMP_SIGMA_S = 0.04
"""Stamps are often the times at which frames arrived, not those at which they were exposed."""
MOUNT_DEPTH_M, MOUNT_SIGMA_M = 1.8, 1.0
"""How far a camera is from the end of its vehicle that it looks over."""
MERGE_GATE_SIGMAS, SPLIT_GATE_SIGMAS = 3.0, 4.5
"""Two cameras' boxes that are further apart than this don't merge, and don't stay merged."""
CORRELATION_S = 0.6
"""A box's error lasts about this long."""
SHAPE_FLOOR = 0.065
"""Of its length. No number of views averages away that a vehicle isn't the shape we assume."""

# Motion. The noises are the variance that the velocity gains in a second, in (m/s)^2.
PARKED_NOISE, STANDING_NOISE, NOISE_PER_SPEED = 0.25, 1.5, 0.8
SETTLING_S = 3.0
"""After standing for this long, a vehicle is half as likely to start."""
UNKNOWN_PLACE_M = 30.0
MIN_HEADING_SPEED = 0.14
"""As a share of its class's usual speed."""
MIN_HEADING_VARIANCE, UNKNOWN_HEADING_VARIANCE = 0.02, 3.0
MOVED_M = 4.0
PAST_S = 1.5
"""How far back a track's velocity and its gaps are remembered."""
REVERSAL_SPEED = 0.3
"""Of its class's usual speed. Nothing goes that fast one way, and moments later the other."""
SIZE_VIEWS = 8.0
"""How many views' worth of a size is remembered."""

# A track's life.
NEWCOMER_S = 4.0
"""For this long, a new track may turn out to be one that was lost far away."""
BLINK_S = 1.5
"""A track that has been out of sight for less may go on with any box."""
CONFIRMATION_S = 0.6
"""A new track that is probably a known road user waits this long at most to be listed."""
MAX_GALLERY = 500
