"""Runs the nodes on a looping scene for a long time, and kills cameras and nodes at random."""
