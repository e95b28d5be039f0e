"""Lets a run finish its files when it is told to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Yields a list that SIGINT or SIGTERM goes into, and exits for it after the block.

    A second signal is not deferred.
    """
    caught: list[int] = []

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def defer(number: int, _: object) -> None:
        caught.append(number)
        restore()

    before = {number: signal.signal(number, defer) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield caught
    finally:
        restore()
    if caught:
        raise SystemExit(128 + caught[0])
