"""The processes that `torchrun` starts. Without it there is one, and all of this is trivial."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import distributed

from reid_ros.models.runtime import Device


@contextmanager
def joined(device: Device) -> Iterator[None]:
    """Inside, this process is one of torchrun's group, and "cuda" is its own GPU."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield
        return
    if device == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    # The others wait while the first process evaluates, which can take hours.
    distributed.init_process_group(
        "nccl" if device == "cuda" else "gloo", timeout=timedelta(days=1)
    )
    try:
        yield
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def once(work: Callable[[], object]) -> None:
    """Does the work, which writes files, in the first process only. The others wait for it."""
    if rank() == 0:
        work()
    if count() > 1:
        distributed.barrier()
