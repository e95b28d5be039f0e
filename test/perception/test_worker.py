import queue
import threading

import pytest

from reid_ros.cameras.frame import Frame
from reid_ros.perception.worker import Worker


def frame(camera, stamp):
    return Frame(camera, stamp, stamp, geometry=None, picture=None)


def test_a_busy_worker_takes_each_cameras_newest_frame_in_turn():
    done, free = queue.Queue(), threading.Event()
    worker = Worker(lambda frames: (done.put(frames[0]), free.wait()), batch_size=1)
    worker.offer(frame("a", 1))
    done.get(timeout=10)
    for camera, stamp in (("b", 1), ("a", 2), ("b", 2), ("a", 3)):
        worker.offer(frame(camera, stamp))
    free.set()
    assert [done.get(timeout=10) for _ in range(2)] == [frame("b", 2), frame("a", 3)]
    assert worker.take_dropped() == 2
    worker.stop()


def test_an_error_in_the_thread_reaches_its_owner():
    began = threading.Event()
    worker = Worker(lambda _: (began.set(), 1 / 0), batch_size=1)
    worker.offer(frame("a", 1))
    began.wait(10)
    worker.stop()
    with pytest.raises(ZeroDivisionError):
        worker.check()
