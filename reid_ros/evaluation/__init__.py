"""Scores of a result against labels."""
