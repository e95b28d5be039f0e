"""One machine's perception in the network test: sends the reports of a file, each at its time.

It prints a line once fusion and the recorder listen, and reads the steady time at which to begin.
"""

import pickle
import sys
import time
from pathlib import Path

import rclpy

from reid_ros.msg import VehicleDetectionArray

rows = pickle.loads(Path(sys.argv[1]).read_bytes())
rclpy.init()
node = rclpy.create_node(Path(sys.argv[1]).stem)
publishers = {
    topic: node.create_publisher(VehicleDetectionArray, topic, 10)
    for topic in {topic for _, topic, _ in rows}
}
while not all(publisher.get_subscription_count() for publisher in publishers.values()):
    time.sleep(0.1)
while not node.count_subscribers("/reid/vehicles"):
    time.sleep(0.1)
print("heard", flush=True)
start_s = float(input())
for due_s, topic, content in rows:
    time.sleep(max(start_s + due_s - time.monotonic(), 0))
    publishers[topic].publish(content)
time.sleep(1)
