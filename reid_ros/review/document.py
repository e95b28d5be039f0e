"""Puts the page and its data into one file."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

from reid_ros.atomic_file import atomic_file

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = (
    *("dom", "data", "charts", "pen", "map", "camera", "player"),
    *("vehicles", "story", "health", "scores", "main"),
)


def write_document(path: Path, index: Mapping[str, Any], pieces: Mapping[str, Any]) -> None:
    """The page starts on `index`, while the browser is still reading the pieces after it.

    All data is packed as base64, so no name in it can be taken for markup.
    """
    script = "\n".join((_PAGE / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    page = Template((_PAGE / "report.html").read_text(encoding="utf-8")).substitute(
        style=(_PAGE / "report.css").read_text(encoding="utf-8"),
        index=_packed("index", index),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    head, end, tail = page.rpartition("</body>")
    with atomic_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write(head)
        file.writelines(_packed(name, piece) for name, piece in pieces.items())
        file.write(end + tail)


def _packed(name: str, content: Any) -> str:
    text = json.dumps(content, separators=(",", ":"), default=lambda array: array.tolist())
    packed = b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()
    return f'<script type="application/gzip" id="data-{name}">{packed}</script>\n'
