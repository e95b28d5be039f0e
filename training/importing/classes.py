"""Which of a detector's classes are road users."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from reid_ros.errors import InputError, unknown_name
from reid_ros.labels import LABELS, coco_name, label_of_class

Names = dict[int, str]
COCO: Names = {number: coco_name(str(number)) or f"class {number}" for number in range(80)}
_SHOWN = 12


def named(known: Names, given: str | None, count: int | None, model: str) -> Names:
    """The model's `known` names, as --classes changes them. `count` is what its output shows."""
    names, items = dict(known), _items(given)
    if listed := [item for item in items if "=" not in item]:
        names = dict(COCO) if listed == ["coco"] else dict(enumerate(listed))
        if count is not None and len(names) != count:
            raise InputError(f"--classes names {len(names)} classes, and {model} has {count}.")
    if not names:
        raise InputError(
            f"{model} doesn't name its classes. Give them in their order, as in "
            "--classes car,truck,bus, or give --classes coco for COCO's 80."
        )
    for old, _, new in (item.partition("=") for item in items if "=" in item):
        if old.strip() not in names.values():
            raise unknown_name("class", old.strip(), list(names.values()))
        if label_of_name(new) is None:
            raise unknown_name("label", new.strip(), list(LABELS))
        names = {number: new if name == old.strip() else name for number, name in names.items()}
    return names


def road_users(names: Mapping[int, str], model: str) -> dict[int, str]:
    """Our label for each class that has one."""
    labels = {number: label for number, name in names.items() if (label := label_of_name(name))}
    if not labels:
        some = list(names.values())[:_SHOWN]
        raise InputError(
            f"none of {model}'s classes is a road user that we know: {', '.join(some)}. "
            f"Say what they are, as in --classes '{some[0]}=car'."
        )
    return labels


def label_of_name(name: str) -> str | None:
    # A class that is named by its number needn't be COCO's.
    code = label_of_class(name) if any(map(str.isalpha, name)) else None
    return None if code is None else LABELS[code]


def summary(names: Mapping[int, str], labels: Mapping[int, str]) -> str:
    kept = ", ".join(f"{number} as {label}" for number, label in labels.items())
    others = [name for number, name in names.items() if number not in labels]
    ignored = ", ".join(others) if len(others) <= _SHOWN else f"{len(others)} others"
    return f"Classes: {kept}." + f" Ignored: {ignored}." * bool(others)


def _items(given: str | None) -> list[str]:
    """Of a list with commas, or of a file with one on each line."""
    items = (given or "").split(",")
    with suppress(OSError):
        items = Path(given or "").read_text("utf-8-sig", "replace").splitlines()
    return [item.strip() for item in items if item.strip()]
