"""From a camera's image to its report."""
