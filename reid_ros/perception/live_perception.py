"""Perception for frames that won't wait: it loads and works on threads of its own."""

import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from reid_ros.cameras.frame import Frame
from reid_ros.core.report import CameraReport
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import Device
from reid_ros.perception.perception import Perception
from reid_ros.perception.sharing import ONE_BY_ONE, has_small_detector, side_by_side
from reid_ros.perception.worker import Worker
from reid_ros.settings import Settings
from reid_ros.stage_times import StageTimes


class LivePerception:
    """`publish` is called on one worker thread at a time. No network is loaded before `start`."""

    def __init__(
        self,
        settings: Settings,
        models: Bundle,
        device: Device,
        publish: Callable[[CameraReport], None],
    ) -> None:
        self.device = device
        self.times, self.images = StageTimes(), 0
        self._settings = self._applied = settings
        self._models, self._publish = models, publish
        # A large detector's frames would each take too long on a share of the cores.
        quick = device == "cpu" and has_small_detector(models)
        self._sharing = side_by_side() if quick else ONE_BY_ONE
        self._reporting = threading.Lock()
        self._loading: Future[Perception] | None = None
        self._perception: Perception | None = None
        self._worker: Worker | None = None

    @property
    def loading(self) -> bool:
        return bool(self._loading and not self._worker)

    def start(self) -> None:
        if not self._loading:
            loader = ThreadPoolExecutor(1)
            self._loading = loader.submit(self._load)
            loader.shutdown(wait=False)

    def ready(self) -> bool:
        """Whether it takes frames. Raises whatever has gone wrong on its threads."""
        if self._worker:
            self._worker.check()
        elif self._loading and self._loading.done():
            self._perception = self._loading.result()
            self.times = self._perception.times
            threads = self._sharing.detecting.streams
            self._worker = Worker(self._process, self._perception.batch_size, threads=threads)
        return self._worker is not None

    def offer(self, frame: Frame) -> None:
        assert self._worker
        self._worker.offer(frame)

    def retune(self, settings: Settings) -> None:
        self._settings = settings

    def dropped(self, camera: str) -> int:
        return self._worker.dropped[camera] if self._worker else 0

    def corrupt(self, camera: str) -> tuple[int, str]:
        """How many of its frames were, and why the latest was."""
        if not self._perception:
            return 0, ""
        return self._perception.corrupt[camera], self._perception.faults.get(camera, "")

    def warnings(self) -> dict[str, str]:
        return self._perception.warnings() if self._perception else {}

    def close(self) -> None:
        if self._worker and self._perception:
            self._worker.stop()
            self._perception.close()

    def _load(self) -> Perception:
        run_id = secrets.randbits(63)
        perception = Perception(self._applied, self._models, self.device, run_id, self._sharing)
        perception.warm_up()
        return perception

    def _process(self, frames: list[Frame]) -> None:
        assert self._perception
        looks = self._perception.look(frames)
        with self._reporting:
            if (settings := self._settings) is not self._applied:
                self._perception.retune(settings)
                self._applied = settings
            for report in self._perception.report(looks):
                self.images += 1
                self._publish(report)
