"""The 3D models of the simulated vehicles."""
