"""Data set readers and the recipes that fit every model."""
