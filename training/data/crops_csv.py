"""Reads and writes a CSV file that lists pictures, with what is known about each."""

from collections.abc import Container, Sequence
from pathlib import Path

import pandas

from reid_ros.atomic_file import atomic_file
from reid_ros.labels import VIEWPOINTS
from reid_ros.recordings.csv_table import CsvTable, read_csv
from training.data.picture_copies import copy_pictures
from training.data.records import ATTRIBUTES, Dataset, Record, Subset

CROPS = "crops.csv"
_TRUTH = {"": False, "0": False, "no": False, "false": False, "1": True, "yes": True, "true": True}


def read_crops_csv(path: Path) -> Dataset:
    """Only `path` is required. It starts at the file's own folder, unless it is absolute."""
    table = read_csv(path, ["path"])
    blank = [""] * len(table)
    names = picture_names(table)
    identities = table.text("identity") if "identity" in table else blank
    cameras = table.columns.get("camera", blank)
    stamps = table.integers("stamp_ns").tolist() if "stamp_ns" in table else [None] * len(table)
    labels = {name: label_cells(table, name) for name in ATTRIBUTES}
    labels["viewpoint"] = _choices(table, "viewpoint", VIEWPOINTS)
    proposed = _choices(table, "model_labelled", [word for word in _TRUTH if word])
    sides: dict[str, list[Record]] = {"train": [], "test": []}
    for row, side in enumerate(_choices(table, "split", list(sides))):
        sides[side or "train"].append(
            Record(
                names[row],
                path.parent / names[row],
                identities[row],
                cameras[row],
                stamps[row],
                {name: cells[row] for name, cells in labels.items() if cells[row]},
                model_labelled=_TRUTH[proposed[row]],
            )
        )
    tests = {"test": Subset(sides["test"])} if sides["test"] else {}
    return Dataset(f"{path.resolve().parent.name}/{path.name}", sides["train"], tests)


def picture_names(table: CsvTable) -> list[str]:
    """The `path` column, spelt as `Record.name` is."""
    names = [Path(cell.replace("\\", "/")).as_posix() for cell in table.text("path")]
    table.refuse("path", pandas.Index(names).duplicated(), "must not stand twice")
    return names


def label_cells(table: CsvTable, name: str) -> list[str]:
    """A column of labels in lower case, which is blank if the table lacks it."""
    column = spelt(table, name)
    return [cell.casefold() for cell in table.columns[column]] if column else [""] * len(table)


def spelt(table: CsvTable, name: str) -> str | None:
    """The column's name as the table spells it, if it has that column."""
    return next((each for each in (name, name.replace("colour", "color")) if each in table), None)


def write_crops(folder: Path, records: Sequence[Record], tested: Container[str] = ()) -> list[str]:
    """Writes the pictures and their CSV file, and returns the pictures' new names.

    `tested` holds the present names of those on the test side.
    """
    names = copy_pictures(folder, records)
    rows = [
        {
            "path": name,
            "identity": record.identity or None,
            "camera": record.camera or None,
            "stamp_ns": record.stamp_ns,
            "split": ("test" if record.name in tested else "train") if tested else None,
            **record.labels,
            "model_labelled": 1 if record.model_labelled else None,
        }
        for name, record in zip(names, records, strict=True)
    ]
    with atomic_file(folder / CROPS) as draft:
        pandas.DataFrame(rows, dtype=object).dropna(axis=1, how="all").to_csv(draft, index=False)
    return names


def _choices(table: CsvTable, name: str, allowed: Sequence[str]) -> list[str]:
    cells = label_cells(table, name)
    wrong = [cell not in ("", *allowed) for cell in cells]
    table.refuse(name, wrong, f"must be empty or one of {', '.join(allowed)}")
    return cells
