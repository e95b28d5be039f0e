import os
import socket
import subprocess
import sys

import pytest


def test_after_fetch_no_model_asks_the_hub_for_anything(reid):
    assert reid("fetch").returncode == 0
    code = """
from reid_ros.models.bundle import LARGE, load_models
from reid_ros.models.weights import load_network
for model in [*load_models().values(), load_models(LARGE)["detector"]]:
    load_network(model)
"""
    with socket.create_server(("127.0.0.1", 0)) as hub:
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        environment = os.environ | {"HF_ENDPOINT": address, "NO_PROXY": "127.0.0.1"}
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
