"""The results of a search, as CSV."""

import csv
import io
from pathlib import Path

from reid_ros.matching.search import Matches

_HEADER = "query,match,rank,probability"


def is_matches_csv(path: Path) -> bool:
    with path.open(errors="replace") as file:
        return file.readline(len(_HEADER) + 1).strip() in (_HEADER, "")


def matches_csv(matches: Matches) -> bytes:
    """UTF-8, but for file names that aren't: those keep their bytes."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        (_as_text(query), _as_text(match.picture), rank, f"{match.probability:.4f}")
        for query, found in matches.items()
        for rank, match in enumerate(found, 1)
    )
    return f"{_HEADER}\n{text.getvalue()}".encode(errors="surrogateescape")


def _as_text(path: Path) -> str:
    # A spreadsheet would run a cell that starts like a formula. With ./ it is the same file.
    name = str(path)
    return name if name[0].isalnum() or name[0] in "/._" else f"./{name}"
