# How a crop looks: the vector is values * scale. Empty if there is none.

# Of the image that the crop came from. A descriptor that is sent again keeps its stamp.
builtin_interfaces/Time stamp
float32 scale
int8[] values
