"""Associates the boxes of each moment with tracks, and filters those."""
