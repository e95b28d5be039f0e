"""Runs inference on one thread that always takes each camera's newest frame."""

import threading
from collections.abc import Callable

from reid_ros.cameras.frame import Frame


class Worker:
    def __init__(self, work: Callable[[list[Frame]], None], batch_size: int) -> None:
        self._dropped = 0
        self._work, self._batch_size = work, batch_size
        # A replaced frame keeps its camera's place in line, so every camera gets its share.
        self._newest: dict[str, Frame] = {}
        self._changed = threading.Condition()
        self._stopping = False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="inference")
        self._thread.start()

    def offer(self, frame: Frame) -> None:
        with self._changed:
            self._dropped += frame.camera in self._newest
            self._newest[frame.camera] = frame
            self._changed.notify()

    def take_dropped(self) -> int:
        """How many frames a newer one has replaced since the last call."""
        dropped, self._dropped = self._dropped, 0
        return dropped

    def check(self) -> None:
        """Raises what ended the thread, so that its owner doesn't go on in silence."""
        if self._error:
            raise self._error

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._newest or self._stopping)
                if self._stopping:
                    return
                frames = [self._newest.pop(name) for name in [*self._newest][: self._batch_size]]
            try:
                self._work(frames)
            except Exception as error:
                self._error = error
                return
