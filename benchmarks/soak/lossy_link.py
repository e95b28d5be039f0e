"""Two machines as network namespaces, with a bad link between them and no multicast."""

import fcntl
import heapq
import os
import random
import select
import shutil
import struct
import subprocess
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, Self

type Machine = Literal["site", "remote"]
ADDRESSES: dict[Machine, str] = {"site": "10.77.0.1", "remote": "10.77.0.2"}
_DELAY_S, _JITTER_S, _LOSS = 0.1, 0.03, 0.1
_TUNSETIFF, _TUN_WITHOUT_HEADER = 0x400454CA, 0x1001


class NoNamespacesError(Exception):
    """This user or this machine can't make them."""


class LossyLink:
    """Carries IP packets between two TUN devices, since not every kernel has netem."""

    def __init__(self) -> None:
        if not (shutil.which("ip") and os.access("/dev/net/tun", os.W_OK)):
            raise NoNamespacesError("needs iproute2 and TUN devices")
        self.carried = self.dropped = 0
        self._closed = threading.Event()
        with ExitStack() as stack:
            self._ends = [_plugged_in(machine, stack) for machine in ADDRESSES]
            self._memory = stack.enter_context(TemporaryDirectory(dir="/dev/shm"))
            carrier = threading.Thread(target=self._carry)
            carrier.start()
            stack.callback(carrier.join)
            stack.callback(self._closed.set)
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def prefix(self, machine: Machine) -> list[str]:
        """Runs a command on that machine. The remote one has shared memory of its own."""
        own_memory = ["sh", "-c", 'mount --bind "$0" /dev/shm && exec "$@"', self._memory]
        return ["ip", "netns", "exec", _namespace(machine), *own_memory * (machine == "remote")]

    def enter(self, machine: Machine) -> None:
        """Moves this thread there, with all that it starts from now on."""
        with Path("/run/netns", _namespace(machine)).open() as file:
            os.setns(file, os.CLONE_NEWNET)

    def _carry(self) -> None:
        chance, flying = random.Random(0), list[tuple[float, int, bytes]]()
        while not self._closed.is_set():
            wait_s = min(flying[0][0] - time.monotonic(), 0.1) if flying else 0.1
            for end in select.select(self._ends, [], [], max(wait_s, 0))[0]:
                packet, far_end = os.read(end, 65536), sum(self._ends) - end
                if chance.random() < _LOSS:
                    self.dropped += 1
                else:
                    due_s = time.monotonic() + _DELAY_S + chance.uniform(-_JITTER_S, _JITTER_S)
                    heapq.heappush(flying, (due_s, far_end, packet))
            while flying and flying[0][0] <= time.monotonic():
                os.write(*heapq.heappop(flying)[1:])
                self.carried += 1


def _plugged_in(machine: Machine, stack: ExitStack) -> int:
    """Makes the machine, and returns its end of the link."""
    name = _namespace(machine)
    try:
        _ip(f"netns add {name}")
    except subprocess.CalledProcessError:
        raise NoNamespacesError("may not make network namespaces") from None
    stack.callback(_ip, f"netns delete {name}")
    end = os.open("/dev/net/tun", os.O_RDWR)
    stack.callback(os.close, end)
    fcntl.ioctl(end, _TUNSETIFF, struct.pack("16sH22x", name.encode(), _TUN_WITHOUT_HEADER))
    _ip(f"link set {name} netns {name}")
    _ip(f"-n {name} address add {ADDRESSES[machine]}/24 dev {name}")
    _ip(f"-n {name} link set {name} multicast off up")
    _ip(f"-n {name} link set lo up")
    return end


def _namespace(machine: Machine) -> str:
    """It also names a network device, which has 15 letters at most."""
    return f"reid{machine[:4]}{os.getpid()}"


def _ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True, capture_output=True)
