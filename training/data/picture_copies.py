"""Writes records' pictures into a data set of their own."""

from collections.abc import Sequence
from pathlib import Path

from reid_ros.matching.picture_files import write_picture
from training.data.records import Record


def copy_pictures(folder: Path, records: Sequence[Record]) -> list[str]:
    """Their paths from `folder`."""
    names = [f"images/{number:06}.png" for number in range(len(records))]
    for name, record in zip(names, records, strict=True):
        write_picture(folder / name, record.picture())
    return names
