"""A synthetic intersection."""
