"""The HTML report on a finished run."""
