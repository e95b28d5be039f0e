"""Reads VeRi-776 (Liu et al., 2016) as it is published."""

import re
from pathlib import Path
from xml.etree import ElementTree

from reid_ros.errors import InputError
from reid_ros.matching.picture_files import picture_paths
from training.data.records import Dataset, Record, Subset

TRAIN, GALLERY, QUERIES = "image_train", "image_test", "image_query"
TRAIN_LABELS = "train_label.xml"
_XML_NAMES = {"colour": "colorID", "type": "typeID"}


def read_veri(folder: Path) -> Dataset:
    labels = {
        picture: {name: item[key] for name, key in _XML_NAMES.items() if key in item}
        for file in (TRAIN_LABELS, "test_label.xml")
        for picture, item in xml_items(folder / file).items()
    }

    def record(path: Path) -> Record:
        named = re.match(r"(\d+)_(c\d+)_", path.name)
        if named is None:
            raise InputError(f"{path}: expected a name like 0001_c001_00016450_0.jpg.")
        name = path.relative_to(folder).as_posix()
        return Record(name, path, named[1], named[2], labels=labels.get(path.name, {}))

    def records(part: str) -> list[Record]:
        if not (paths := picture_paths(folder / part)):
            raise InputError(f"{folder / part} has no pictures, and VeRi-776's layout needs them.")
        return list(map(record, paths))

    test = Subset(records(GALLERY), records(QUERIES))
    return Dataset(folder.resolve().name, records(TRAIN), {"test": test})


def xml_items(path: Path) -> dict[str, dict[str, str]]:
    """Each picture's attributes, by its name."""
    if not path.exists():
        return {}
    try:
        # The files declare gb2312, which the parser only accepts once it is decoded.
        items = ElementTree.fromstring(path.read_text("gb18030", "replace")).iter("Item")
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML: {error}.") from None
    return {item.get("imageName", ""): item.attrib for item in items}
