"""Lenses, poses, the ground, and the pictures that cameras send."""
