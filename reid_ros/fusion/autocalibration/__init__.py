"""Learns the cameras' errors, the views of uncalibrated ones, and the usual traffic."""
