"""Judges whether a camera's calibration, boxes and stamps can be those of real traffic."""
