"""The recipe of the shipped bundle."""
