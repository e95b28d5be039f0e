"""Bags and CSV files, in and out."""
