"""The networks, the bundles that hold them, and the runtimes that run them."""

import os

# The hub's client would describe this machine with each download.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
