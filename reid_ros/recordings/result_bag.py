"""Writes a run's reports and lists as a bag, with the topics that the nodes publish."""

import re
from pathlib import Path

from reid_ros.core.report import CameraReport
from reid_ros.fusion.moment import Moment
from reid_ros.messages.moment import moment_message
from reid_ros.messages.report import report_message
from reid_ros.recordings.bag_types import ROSBAGS
from reid_ros.recordings.mcap_writer import McapWriter


class ResultBag:
    def __init__(self, path: Path, frame: str) -> None:
        self._writer, self.frame = McapWriter(path), frame
        self._topics: dict[str, str] = {}
        self._now_ns = 0

    def add_report(self, report: CameraReport, arrival_ns: int) -> None:
        if report.camera not in self._topics:
            # A video may be called "1st pole", which is no ROS name.
            name = re.sub(r"[^\w/]|(?<!\w)(?=\d|/|$)", "_", report.camera, flags=re.ASCII)
            while f"/reid/{name}/detections" in self._topics.values():
                name += "_"
            self._topics[report.camera] = f"/reid/{name}/detections"
        self._now_ns = arrival_ns
        message = report_message(ROSBAGS, report, self.frame)
        self._writer.write(self._topics[report.camera], arrival_ns, message)

    def write(self, moment: Moment) -> None:
        message = moment_message(ROSBAGS, moment, self.frame)
        self._writer.write("/reid/vehicles", self._now_ns, message)

    def close(self) -> None:
        self._writer.close()
