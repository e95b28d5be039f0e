"""Fits the default detector: to street pictures, or further to one site."""
