"""Readers that turn every data set into the same records."""
