import os
import subprocess
import sys

from reid_ros.ros.launcher import private_graph

# On one core, with the other threads at the lowest priority, the main thread goes back to sleep
# before rclpy's signal thread has shut the context down.
IDLE_NODE = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from rclpy.node import Node
from reid_ros.ros.spin import spin

class Idle(Node):
    def __init__(self):
        super().__init__("idle")
        for thread in set(map(int, os.listdir("/proc/self/task"))) - {os.getpid()}:
            os.sched_setscheduler(thread, os.SCHED_IDLE, os.sched_param(0))
        self.create_guard_condition(lambda: print("spinning", flush=True)).trigger()

    def destroy_node(self):
        print("closed")

spin(Idle)
"""


def test_a_node_that_has_nothing_to_do_closes_on_sigterm():
    command, environment = [sys.executable, "-c", IDLE_NODE], os.environ | private_graph()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as node:
        try:
            assert node.stdout.readline() == "spinning\n"
            node.terminate()
            assert node.communicate(timeout=60)[0] == "closed\n"
        finally:
            node.kill()
