import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import torch

from reid_ros.models.bundle import read_bundle

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "OMP_NUM_THREADS": "1"}
COARSE = {"identities": 8, "epochs": 8, "draws": 2, "learning_rate": 0.003, "normalize": True}
SCRIPT = """
import sys
from pathlib import Path
import numpy as np, torch
from training import processes
from training.loop import Task, fit

with processes.joined("cpu"):
    network = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(network.weight)
    task = Task(
        network,
        torch.optim.SGD(network.parameters(), 1.0),
        plan=lambda rng: [1.0, 3.0, 10.0],
        load=lambda slope, rng: [np.float32([slope])],
        loss=lambda slope: network(slope).sum(),
    )
    fit(task, Path(sys.argv[1]), epochs=1)
    Path(sys.argv[1], f"{processes.rank()}.txt").write_text(str(network.weight.item()))
"""


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    command = [sys.executable, "-m", "torch.distributed.run", *options, *map(str, arguments)]
    return subprocess.run(command, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE, text=True)


def coarse(toy, settings, out):
    changes = [f"--set={name}={value}" for name, value in settings.items()]
    return ["-m", "reid_ros", "train", "c2f-coarse", f"--data={toy}", f"--out={out}", *changes]


def test_two_processes_share_the_batches_and_average_their_gradients(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    torchrun(tmp_path / "script.py", tmp_path)
    # The second step wraps round: (1 + 3) / 2, and then (10 + 1) / 2.
    assert [(tmp_path / f"{rank}.txt").read_text() for rank in (0, 1)] == ["-7.5", "-7.5"]


def test_a_recipe_under_torchrun_learns_and_reports_once(toy, tiny, parted, tmp_path):
    printed = torchrun(*coarse(toy, tiny | COARSE | {"epochs": 12}, tmp_path)).stdout
    assert printed.count("Table 3") == 1
    assert parted(read_bundle(tmp_path)["embedding"], 0.3) > 0.5
    assert set(read_bundle(tmp_path)) == {"embedding", "matcher"}


def test_a_killed_recipe_resumes_to_the_same_model(toy, tiny, tmp_path, train):
    command = [sys.executable, *coarse(toy, tiny | COARSE, tmp_path / "killed")]
    with subprocess.Popen(command, env=ENVIRONMENT) as process:
        while process.poll() is None and not (tmp_path / "killed/checkpoint.safetensors").exists():
            time.sleep(0.01)
        process.kill()
    assert [path.name for path in tmp_path.glob("killed/[mc]*.*sors")] == ["checkpoint.safetensors"]
    threads = torch.get_num_threads()
    # Sums differ in their last digit between one thread and several.
    torch.set_num_threads(1)
    try:
        for name in ("killed", "whole"):
            train("c2f-coarse", toy, tmp_path / name, tiny | COARSE)
    finally:
        torch.set_num_threads(threads)
    killed, whole = (read_bundle(tmp_path / name)["embedding"] for name in ("killed", "whole"))
    assert killed.hash == whole.hash
