"""Runs inference on threads that take the cameras in turn, and never lag behind them."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable

from reid_ros.cameras.frame import Frame


class Worker:
    """Frames that come in a burst all get their turn. Once one of a camera's has waited for
    `patience_s`, only its newest does. A camera is on one thread at a time, so it keeps its order.
    """

    def __init__(
        self,
        work: Callable[[list[Frame]], None],
        batch_size: int,
        patience_s: float = 0.2,
        threads: int = 1,
    ) -> None:
        self.dropped: Counter[str] = Counter()
        """By camera."""
        self._work, self._batch_size, self._patience_s = work, batch_size, patience_s
        # A camera keeps its place in line while its frames are replaced, so each gets its share.
        self._waiting: dict[str, deque[tuple[float, Frame]]] = {}
        self._changed = threading.Condition()
        self._stopping = False
        self._error: Exception | None = None
        self._busy: set[str] = set()
        self._threads = [
            threading.Thread(target=self._run, name="inference") for _ in range(threads)
        ]
        for thread in self._threads:
            thread.start()

    def offer(self, frame: Frame) -> None:
        with self._changed:
            self._waiting.setdefault(frame.camera, deque()).append((time.monotonic(), frame))
            self._thin(frame.camera)
            self._changed.notify()

    def check(self) -> None:
        """Raises what ended the thread, so that its owner doesn't go on in silence."""
        if self._error:
            raise self._error

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _thin(self, camera: str) -> None:
        frames = self._waiting[camera]
        since_s = frames[0][0]
        if time.monotonic() - since_s >= self._patience_s:
            self.dropped[camera] += len(frames) - 1
            self._waiting[camera] = deque([(since_s, frames[-1][1])])

    def _take(self, camera: str) -> Frame:
        self._thin(camera)
        frames = self._waiting.pop(camera)
        _, frame = frames.popleft()
        if frames:
            self._waiting[camera] = frames
        return frame

    def _due(self) -> list[str]:
        return [camera for camera in self._waiting if camera not in self._busy][: self._batch_size]

    def _run(self) -> None:
        cameras: list[str] = []
        while True:
            with self._changed:
                self._busy.difference_update(cameras)
                self._changed.notify()
                self._changed.wait_for(lambda: self._due() or self._stopping)
                if self._stopping:
                    return
                self._busy.update(cameras := self._due())
                frames = [self._take(camera) for camera in cameras]
            try:
                self._work(frames)
            except Exception as error:
                self._error = error
                return
