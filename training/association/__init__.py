"""Fits the association model."""
