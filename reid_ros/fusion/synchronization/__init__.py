"""Admits reports, repairs their stamps, and groups them into moments."""
