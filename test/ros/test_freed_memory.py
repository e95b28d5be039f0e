import os
import subprocess
import sys

from reid_ros.ros.launcher import private_graph

# Every 20th of 200 MB of pictures is kept, so that the freed ones lie between blocks in use.
BURST = """
import os, sys
from rclpy.node import Node
from benchmarks.soak.system import resident_mb
from reid_ros.ros.spin import spin

def create():
    node, before_mb = Node("burst"), resident_mb(os.getpid())
    bytearray(8 * 10**6)  # From now on glibc serves blocks of up to this size from its heap.
    node.kept = [bytearray(b"x") * 10**6 for _ in range(200)][19::20]
    grown_mb = lambda: resident_mb(os.getpid()) - before_mb
    print(grown_mb())
    node.create_timer(0.1, lambda: grown_mb() < 30 and sys.exit())
    return node

spin(create)
"""


def test_a_node_gives_back_the_memory_of_a_burst_of_pictures(request):
    node = subprocess.run(
        [sys.executable, "-c", BURST],
        env=os.environ | private_graph(),
        cwd=request.config.rootpath,
        capture_output=True,
        timeout=120,
        check=True,
    )
    assert float(node.stdout) > 150
