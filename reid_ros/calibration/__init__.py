"""Places fixed cameras in the map, from ground points or from the traffic."""
