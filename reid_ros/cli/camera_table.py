"""Prints cameras and their troubles, for `reid check` and `reid status`."""

from collections.abc import Collection, Iterable, Mapping

from reid_ros.troubles import Level, Trouble


def state_of(troubles: Iterable[Trouble]) -> str:
    worst = max((trouble.level for trouble in troubles), default=Level.NOTE)
    return "ok" if worst == Level.NOTE else worst.name.lower()


def print_cameras(rows: Mapping[str, Mapping[str, object]], troubles: Collection[Trouble]) -> None:
    """A column without a value is left out."""
    table = [
        {"camera": name, "state": state_of(t for t in troubles if t.camera == name), **row}
        for name, row in sorted(rows.items())
    ]
    titles = dict.fromkeys(title for row in table for title, value in row.items() if value != "")
    lines = [[*titles], *([_plain(row.get(title, "")) for title in titles] for row in table)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines if table else ():
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def print_troubles(troubles: Iterable[Trouble]) -> None:
    for trouble in sorted(troubles, key=lambda trouble: (-trouble.level, trouble.camera)):
        print(f"{trouble.level.name.lower()}: {_plain(trouble)}")


def _plain(value: object) -> str:
    """A name from the network must not steer the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in str(value))
