"""How alike two vehicles look."""
