"""A second pass over a recording's lists, which knows what came later."""
