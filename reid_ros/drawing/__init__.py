"""What viewers show: annotated pictures, and shapes on the map."""
