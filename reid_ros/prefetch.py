"""Works ahead on threads. OpenCV and the networks' runtimes release the interpreter lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

_MAX_THREADS = 16


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def prefetched[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int = 0
) -> Iterator[Result]:
    """`map`, a few items ahead of its reader. Without `threads`, about one for each core."""
    threads = threads or min(max(core_count(), 2), _MAX_THREADS)
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
