"""Reads the layout of Market-1501 (Zheng et al., 2015), which many vehicle sets copy."""

import re
from dataclasses import replace
from pathlib import Path

from reid_ros.errors import InputError
from reid_ros.matching.picture_files import picture_paths
from training.data.records import Dataset, Record, Subset

TRAIN, GALLERY, QUERIES = "bounding_box_train", "bounding_box_test", "query"
_JUNK = -1


def read_market(folder: Path) -> Dataset:
    train, gallery, queries = (_records(folder, part) for part in (TRAIN, GALLERY, QUERIES))
    if queries and not gallery:
        raise InputError(f"{folder / GALLERY} has no pictures, and {QUERIES}/ needs its gallery.")
    if queries and all(query.identity != "0" for query in queries):
        # Identity 0 of a gallery is nobody, whichever vehicle has that number in training.
        gallery = [replace(r, identity="distractor") if r.identity == "0" else r for r in gallery]
    tests = {"test": Subset(gallery, queries)} if gallery else {}
    return Dataset(folder.resolve().name, train, tests)


def _records(folder: Path, part: str) -> list[Record]:
    records = []
    for path in picture_paths(folder / part):
        if not (named := re.match(r"(-?\d+)_(c\d+)", path.name)):
            raise InputError(f"{path}: expected a name like 0001_c1s1_000151_01.jpg.")
        if (identity := int(named[1])) != _JUNK:
            name = path.relative_to(folder).as_posix()
            records.append(Record(name, path, str(identity), named[2]))
    return records
