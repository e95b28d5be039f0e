"""Fits a small detector and a matcher to one site, from its unlabelled footage."""
