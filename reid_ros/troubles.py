"""The one list of what is wrong, for the terminal, summary.json, the report and /diagnostics."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

_log = logging.getLogger(__name__)


class Level(IntEnum):
    NOTE = logging.INFO
    """Something was found out or left out, and the list is right."""
    WARNING = logging.WARNING
    """The list is worse than it could be."""
    ERROR = logging.ERROR
    """The input can't give a right list."""


@dataclass(frozen=True)
class Trouble:
    text: str
    """Sentences that name the cause and the way out."""
    camera: str = ""
    """Empty if it is no one camera's."""
    level: Level = Level.WARNING

    def __str__(self) -> str:
        return f"{self.camera}: {self.text}" if self.camera else self.text

    @property
    def key(self) -> tuple[str, str]:
        """A trouble is the same one while its first sentence is, but for the figures."""
        return self.camera, re.sub(r"(?<= )[-+]?\d[\d.]*", "", self.text.partition(". ")[0])


class Troubles:
    """Keeps the latest wording of each, and logs it when it is new."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], Trouble] = {}

    def __iter__(self) -> Iterator[Trouble]:
        return iter(self._kept.values())

    def add(self, *troubles: Trouble) -> None:
        for trouble in troubles:
            if trouble.key not in self._kept:
                _log.log(trouble.level, "%s", trouble)
            self._kept[trouble.key] = trouble

    def warn(self, text: str) -> None:
        self.add(Trouble(text))

    def note(self, text: str) -> None:
        self.add(Trouble(text, level=Level.NOTE))

    def at(self, level: Level) -> list[Trouble]:
        return [trouble for trouble in self if trouble.level == level]


class Persistence:
    """Tells lasting troubles from those of a moment. A run always lacks something at first."""

    def __init__(self, looks: int) -> None:
        self._looks = looks
        self.ages: dict[tuple[str, str], int] = {}
        """For how many looks in a row each has been present."""

    def lasting(self, present: Iterable[Trouble]) -> list[Trouble]:
        keyed = {trouble.key: trouble for trouble in present}
        self.ages = {key: self.ages.get(key, 0) + 1 for key in keyed}
        return [trouble for key, trouble in keyed.items() if self.ages[key] >= self._looks]
