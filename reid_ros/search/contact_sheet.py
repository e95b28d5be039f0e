"""Draws each query beside its best matches, as one PNG file."""

from itertools import islice
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps
from PIL.PngImagePlugin import PngInfo

from reid_ros.atomic_file import atomic_file
from reid_ros.search.crops import Crop, Matches, RunVehicle

MAX_QUERIES, MAX_MATCHES = 50, 20
_TILE = 160
_CAPTION = 34
_GAP = 8
_NAME_LETTERS = 24
_MARK = "reid search"


def is_contact_sheet(path: Path) -> bool:
    try:
        with Image.open(path) as image:
            return image.info.get("Software") == _MARK
    except OSError:
        return False


def _name(crop: Crop) -> str:
    if not isinstance(crop.owner, RunVehicle):
        return crop.owner.name
    assert crop.image
    return f"#{crop.owner.id} {crop.image.time_s:.1f} s {crop.image.camera}"[:_NAME_LETTERS]


def write_contact_sheet(path: Path, matches: Matches) -> None:
    rows = [
        [(query, "query")]
        + [
            (match.crop, f"{rank}: {match.probability:.1%}")
            for rank, match in enumerate(found[:MAX_MATCHES], 1)
        ]
        for query, found in islice(matches.items(), MAX_QUERIES)
    ]
    width, height = _TILE + _GAP, _TILE + _CAPTION + _GAP
    sheet = Image.new("RGB", (width * len(rows[0]) + _GAP, height * len(rows) + _GAP), "white")
    pen = ImageDraw.Draw(sheet)
    pen.rectangle((0, 0, width + _GAP // 2, sheet.height), "lightsteelblue")
    for row, tiles in enumerate(rows):
        for column, (crop, caption) in enumerate(tiles):
            left, top = column * width + _GAP, row * height + _GAP
            image = Image.fromarray(crop.pixels()[..., ::-1])
            sheet.paste(ImageOps.pad(image, (_TILE, _TILE), color="gainsboro"), (left, top))
            name = _name(crop).encode(errors="replace").decode()[-_NAME_LETTERS:]
            pen.text((left, top + _TILE + 2), f"{caption}\n{name}", "black", font_size=12)
    notes = PngInfo()
    notes.add_text("Software", _MARK)
    with atomic_file(path) as draft:
        sheet.save(draft, "PNG", pnginfo=notes)
