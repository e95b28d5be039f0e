"""The networks, the bundles that hold them, and the runtimes that run them."""
