"""A progress bar on standard error."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress


class Advance(Protocol):
    def __call__(self, steps: int = 1, /) -> None: ...


@contextmanager
def progress_bar(title: str, total: int | None, shown: bool = True) -> Iterator[Advance]:
    """Yields the function to call after each step. A log file gets only the final line."""
    if not shown:
        yield lambda steps=1: None
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=2) as progress:
        task = progress.add_task(escape(title), total=total)
        yield lambda steps=1: progress.advance(task, steps)


@contextmanager
def quiet() -> Iterator[None]:
    """Drops all troubles from the log."""
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
