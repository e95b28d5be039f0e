"""Gives Fast DDS room for raw images, unless the user has configured it. Call before rclpy.init."""

import os
from pathlib import Path

from reid_ros.ros.config_files import config_file

_PROFILES = "FASTRTPS_DEFAULT_PROFILES_FILE"
_OWN_CHOICES = (_PROFILES, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")
_LARGEST_SOCKET = Path("/proc/sys/net/core/rmem_max")
_ROOMY_BYTES = 4 * 2**20


def send_large_messages() -> None:
    _use("fastdds_camera.xml")


def receive_large_messages() -> None:
    """Shared memory is as small as the driver made it, while a socket is as large as we ask."""
    if _LARGEST_SOCKET.exists() and int(_LARGEST_SOCKET.read_text()) >= _ROOMY_BYTES:
        _use("fastdds_perception.xml")


def _use(profile: str) -> None:
    if not (
        any(map(os.environ.get, _OWN_CHOICES)) or any(Path().glob("DEFAULT_FAST*_PROFILES.xml"))
    ):
        os.environ[_PROFILES] = str(config_file(profile))
