"""The results of a search, as CSV."""

import csv
import io
from pathlib import Path

from reid_ros.recordings.results import as_cell
from reid_ros.search.crops import Match, Matches, RunVehicle

_OF_PICTURES = "query,match,rank,probability"
_OF_A_RUN = "query,vehicle_id,rank,probability,label,camera,stamp_ns,time_s,first_s,last_s,cameras"


def is_matches_csv(path: Path) -> bool:
    with path.open(errors="replace") as file:
        return file.readline(len(_OF_A_RUN) + 1).strip() in (_OF_PICTURES, _OF_A_RUN, "")


def matches_csv(matches: Matches) -> bytes:
    """UTF-8, but for file names that aren't: those keep their bytes."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        (_as_text(str(query.owner)), *_cells(match, rank))
        for query, found in matches.items()
        for rank, match in enumerate(found, 1)
    )
    header = _OF_A_RUN if next(iter(matches.values()))[0].crop.image else _OF_PICTURES
    return f"{header}\n{text.getvalue()}".encode(errors="surrogateescape")


def _cells(match: Match, rank: int) -> tuple[object, ...]:
    owner, image, probability = match.crop.owner, match.crop.image, f"{match.probability:.4f}"
    if not (isinstance(owner, RunVehicle) and image):
        return _as_text(str(owner)), rank, probability
    return (
        *(owner.id, rank, probability, owner.label, as_cell(image.camera), image.stamp_ns),
        *(image.time_s, owner.first_s, owner.last_s, as_cell(" ".join(owner.cameras))),
    )


def _as_text(path: str) -> str:
    # A spreadsheet would run a cell that starts like a formula. With ./ it is the same file.
    return path if path[0].isalnum() or path[0] in "/._" else f"./{path}"
