"""A node's life as a process."""

import logging
import sys
from collections.abc import Callable

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from reid_ros.errors import InputError
from reid_ros.ros.freed_memory import release_freed_memory
from reid_ros.ros.graph import every

_WAKE_S = 0.5
_RELEASE_S = 2.0


class _ToRosLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        logger = rclpy.logging.get_logger("reid")
        if record.levelno >= logging.WARNING:
            logger.warning(record.getMessage())
        else:
            logger.info(record.getMessage())


def spin(create: Callable[[], Node], work: Callable[[Node], None] = rclpy.spin) -> None:
    """Runs the node until its work is done or a signal comes. Bad input exits with status 2."""
    rclpy.init()
    logger = logging.getLogger("reid_ros")
    logger.setLevel(logging.INFO)
    logger.addHandler(_ToRosLog())
    logger.propagate = False
    node = None
    try:
        node = create()
        # On a signal, rclpy wakes the node first and shuts down second. A node that went back to
        # sleep in between would never hear of it.
        every(node, _WAKE_S, lambda: None)
        every(node, _RELEASE_S, release_freed_memory)
        work(node)
    except InputError as error:
        print(f"reid: {error}", file=sys.stderr)
        sys.exit(2)
    except (KeyboardInterrupt, ExternalShutdownException):
        pass
    except Exception:
        if rclpy.ok():  # Otherwise a signal shut the context down in the middle of a call.
            raise
    finally:
        if node is not None:
            node.destroy_node()
        rclpy.try_shutdown()
