"""A thread that does one job after another, and doesn't keep its process from ending."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue


class LastingThread:
    """glibc gives each new thread another heap, and each heap keeps the pictures freed in it.

    So a thread for each job would grow the process. A ThreadPoolExecutor's are joined at exit.
    """

    def __init__(self, name: str) -> None:
        self._jobs = SimpleQueue[tuple[Callable[[], None], Future[None]] | None]()
        threading.Thread(target=self._work, name=name, daemon=True).start()

    def submit(self, job: Callable[[], None]) -> Future[None]:
        outcome = Future[None]()
        self._jobs.put((job, outcome))
        return outcome

    def close(self) -> None:
        """It ends after the jobs that it has."""
        self._jobs.put(None)

    def _work(self) -> None:
        for job, outcome in iter(self._jobs.get, None):
            try:
                job()
            except Exception as error:
                outcome.set_exception(error)
            else:
                outcome.set_result(None)
            del job, outcome
