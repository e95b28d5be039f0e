"""Benchmarks. Each is run as `python -m benchmarks.NAME` from the checkout."""
