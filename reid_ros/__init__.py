"""One merged vehicle list from many cameras."""

from pkgutil import extend_path

# When a checkout shadows an installed copy, the generated reid_ros.msg must still be found.
__path__ = extend_path(__path__, __name__)
