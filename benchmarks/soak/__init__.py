"""Runs the nodes on a looping bag for a long time, while cameras and nodes are killed at random."""
