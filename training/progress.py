"""Shows how far a long job is."""

import logging
from collections.abc import Iterable

from rich.console import Console
from rich.progress import track

from training import processes

_log = logging.getLogger("reid_ros.training")


def say(message: str) -> None:
    if processes.rank() == 0:
        _log.info(message)


def with_bar[Item](items: Iterable[Item], title: str, total: int) -> Iterable[Item]:
    console = Console(stderr=True)
    hidden = processes.rank() > 0 or not console.is_terminal
    return track(items, title, total, console=console, transient=True, disable=hidden)
