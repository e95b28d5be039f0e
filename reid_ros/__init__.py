"""One merged vehicle list from many cameras."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reid_ros.api import InputError, Vehicle, VehicleTracker

__all__ = ["InputError", "Vehicle", "VehicleTracker"]

# When a checkout shadows an installed copy, the generated reid_ros.msg must still be found.
__path__ = extend_path(__path__, __name__)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The API loads on first use, so that a subscriber to our messages doesn't wait for it."""
        if name not in __all__:
            raise AttributeError(f"module 'reid_ros' has no attribute '{name}'")
        return getattr(import_module("reid_ros.api"), name)
