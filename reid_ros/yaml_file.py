"""Reads users' YAML files."""

import re
from pathlib import Path
from typing import Any

import yaml

from reid_ros.errors import InputError, hide_address

# OpenCV's FileStorage starts with this, which is no YAML.
_OPENCV_DIRECTIVE = re.compile(rb"\A(\xef\xbb\xbf)?%YAML: ?1\.\d")
_BAD_ADDRESS = "check the line's indentation, and put its address in single quotes"
_UNSEEN = {
    "\t": " Replace the file's tabs with spaces.",
    "\N{NO-BREAK SPACE}": " Replace the file's no-break spaces with plain ones.",
}


class _Loader(yaml.SafeLoader):
    """Keeps keys as written, so a camera may be called 01 or no, and refuses a repeated one."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"'{hide_address(key.value)}' stands twice",
                        problem_mark=key.start_mark,
                    )
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


# PyYAML follows YAML 1.1, in which 1e-3 is text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)
_Loader.add_multi_constructor(
    "tag:yaml.org,2002:opencv-", lambda loader, _, node: loader.construct_mapping(node, deep=True)
)


def read_yaml(path: Path) -> dict[str, Any]:
    """The file's top-level mapping. An empty file is an empty one."""
    try:
        data = _OPENCV_DIRECTIVE.sub(b"", path.read_bytes())
        content = yaml.load(data, _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        text = b"".join(data.splitlines()[line - 1 : line]).decode(errors="replace")
        # The parser quotes what it stumbled over.
        cause = error.problem if hide_address(text) == text else _BAD_ADDRESS
        unseen = "".join(hint for blank, hint in _UNSEEN.items() if blank.encode() in data)
        raise InputError(f"{path}, line {line}: not valid YAML: {cause}.{unseen}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path}: expected lines of 'name: value'.")
    return content or {}
