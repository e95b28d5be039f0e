import os
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.perception.reporter import Reporter
from reid_ros.recordings.boxes_csv import BoxesCsv
from reid_ros.settings import PerceptionSettings


class Probe:
    """A node in the test's own process, through which it talks to the real ones."""

    def __init__(self):
        self._context = rclpy.Context()
        rclpy.init(context=self._context)
        self.node = rclpy.create_node("probe", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._statuses = {}
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_statuses, 10)

    def close(self):
        self.node.destroy_node()
        rclpy.shutdown(context=self._context)

    def until(self, done, seconds=90):
        end = time.monotonic() + seconds
        while not (result := done()):
            assert time.monotonic() < end, self._statuses
            self._executor.spin_once(0.02)
        return result

    def sleep(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def listen(self, kind, topic):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, 1000)
        return messages

    def status(self, name, says="", where=lambda _: True, seconds=90):
        """The next diagnostic of that name whose message has these words."""
        self._statuses.pop(name, None)

        def found():
            status = self._statuses.get(name)
            return status and says in status.message and where(status) and status

        return self.until(found, seconds)

    def call(self, kind, service, **request):
        client = self.node.create_client(kind, service)
        assert client.wait_for_service(90)
        answer = client.call_async(kind.Request(**request))
        self.until(answer.done)
        self.node.destroy_client(client)
        return answer.result()

    def set(self, node, name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0]

    def transition(self, node, label):
        transition = ChangeState.Request().transition
        transition.label = label
        return self.call(ChangeState, f"{node}/change_state", transition=transition).success

    def _on_statuses(self, message):
        for status in message.status:
            self._statuses[status.name] = SimpleNamespace(
                level=("OK", "WARN", "ERROR")[ord(status.level)],
                message=status.message,
                values={pair.key: pair.value for pair in status.values},
            )


@pytest.fixture
def probe():
    probe = Probe()
    yield probe
    probe.close()


@pytest.fixture(scope="session")
def running():
    """Runs `python -m MODULE ...`, or with `python=False` any command, until its block ends."""

    @contextmanager
    def run(*command, python=True, env=None, **options):
        prefix = [sys.executable, "-m"] if python else []
        process = subprocess.Popen(
            [*prefix, *map(str, command)], env=os.environ | (env or {}), **options
        )
        try:
            yield process
        finally:
            process.terminate()
            process.wait(120)

    return run


@pytest.fixture(scope="session")
def scene_reports(boxes_scene):
    """Three poles' and a car's, in the order of their stamps."""
    site = Site(read_cameras_file(boxes_scene / "cameras.yaml"))
    reporter = Reporter(PerceptionSettings(), run_id=7)
    boxes = BoxesCsv(boxes_scene / "boxes.csv", site, boxes_scene / "poses.csv", pytest.fail)
    return [
        reporter.report(frame.camera, frame.stamp_ns, frame.geometry, frame.detections)
        for frame in boxes.frames()
    ]
