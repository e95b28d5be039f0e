import queue
import threading

import pytest

from reid_ros.cameras.frame import Frame
from reid_ros.perception.worker import Worker


def frame(camera, stamp):
    return Frame(camera, stamp, stamp, geometry=None, picture=None)


def taken_after_a_stall(offered, count, patience_s):
    done, free = queue.Queue(), threading.Event()
    worker = Worker(lambda frames: (done.put(frames[0]), free.wait()), 1, patience_s)
    worker.offer(frame("a", 1))
    done.get(timeout=10)
    for camera, stamp in offered:
        worker.offer(frame(camera, stamp))
    free.set()
    taken = [done.get(timeout=10) for _ in range(count)]
    worker.stop()
    return [(each.camera, each.stamp_ns) for each in taken], worker.dropped


def test_a_worker_that_lags_takes_each_cameras_newest_frame_in_turn():
    offered = [("b", 1), ("a", 2), ("b", 2), ("a", 3), ("a", 4)]
    assert taken_after_a_stall(offered, 2, 0) == ([("b", 2), ("a", 4)], {"a": 2, "b": 1})


def test_a_short_burst_loses_no_frame_and_holds_up_no_other_camera():
    offered = [("a", 2), ("a", 3), ("b", 1)]
    assert taken_after_a_stall(offered, 3, 60) == ([("a", 2), ("b", 1), ("a", 3)], {})


def test_an_error_in_the_thread_reaches_its_owner():
    began = threading.Event()
    worker = Worker(lambda _: (began.set(), 1 / 0), batch_size=1)
    worker.offer(frame("a", 1))
    began.wait(10)
    worker.stop()
    with pytest.raises(ZeroDivisionError):
        worker.check()


def test_two_threads_work_on_two_cameras_at_once_and_never_on_one_twice():
    begun, free = queue.Queue(), threading.Event()
    worker = Worker(lambda frames: (begun.put(frames[0]), free.wait()), 1, 60, threads=2)
    for camera, stamp in (("a", 1), ("a", 2), ("b", 3)):
        worker.offer(frame(camera, stamp))
    first = {begun.get(timeout=30).stamp_ns for _ in range(2)}
    free.set()
    last = begun.get(timeout=30).stamp_ns
    worker.stop()
    assert (first, last) == ({1, 3}, 2)
