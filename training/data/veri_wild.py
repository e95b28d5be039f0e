"""Reads VERI-Wild (Lou et al., 2019), with the lists of either of its releases."""

from pathlib import Path

from reid_ros.errors import InputError
from training.data.records import Dataset, Record, Subset
from training.data.vehicle_id import LISTS

INFO = f"{LISTS}/vehicle_info.txt"
_SUBSETS = {"small": 3000, "medium": 5000, "large": 10000}
# Its columns are id/image, camera, time, model, type and colour. Its "model" is the make.
_LABEL_COLUMNS = {"make": 3, "type": 4, "colour": 5}


def read_veri_wild(folder: Path) -> Dataset:
    info = {_key(cells[0]): cells for cells in (line.split(";") for line in _lines(folder / INFO))}

    def records(path: Path) -> list[Record]:
        found = []
        for key in (_key(line.split()[0]) for line in _lines(path)):
            if len(cells := info.get(key, [])) < 2:
                raise InputError(f"{path} lists {key}, and {INFO} doesn't give its camera.")
            name, identity = f"images/{key}.jpg", key.partition("/")[0]
            labels = {k: cells[n].lower() for k, n in _LABEL_COLUMNS.items() if n < len(cells)}
            found.append(Record(name, folder / name, identity, cells[1], labels=labels))
        return found

    def listed(*names: str) -> Path:
        paths = [folder / LISTS / f"{name}.txt" for name in names]
        return next(filter(Path.exists, paths), paths[0])

    tests = {}
    for subset, size in _SUBSETS.items():
        if (gallery := listed(f"test_{size}", f"test_{size}_id")).exists():
            queries = listed(f"{gallery.stem}_query")
            tests[subset] = Subset(records(gallery), records(queries))
    train = records(listed("train_list", "train_list_start0"))
    return Dataset(folder.resolve().name, train, tests)


def _key(picture: str) -> str:
    return picture.removesuffix(".jpg")


def _lines(path: Path) -> list[str]:
    if not path.is_file():
        raise InputError(f"{path} is missing, and VERI-Wild's layout has it.")
    return list(filter(None, map(str.strip, path.read_text("utf-8-sig", "replace").splitlines())))
