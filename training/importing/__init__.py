"""`reid import`: makes a bundle of a model that was trained elsewhere."""
