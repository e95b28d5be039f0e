"""The largest inputs that are accepted. All lie well above real use."""

MAX_BOXES_PER_IMAGE = 1000
MAX_CAMERAS = 256
MAX_DESCRIPTOR_WIDTH = 8192
MAX_IMAGE_SIDE_PX = 8192
