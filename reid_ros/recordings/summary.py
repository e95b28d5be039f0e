"""A run's summary.json."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from reid_ros.atomic_file import atomic_file
from reid_ros.models.bundle import Bundle
from reid_ros.recordings.result_folder import SUMMARY
from reid_ros.settings import Settings
from reid_ros.troubles import Level, Trouble


def provenance(settings: Settings, models: Bundle) -> dict[str, Any]:
    """What a run was made with."""
    cards = {
        role: {"architecture": model.card.architecture, **model.card.options, "hash": model.hash}
        for role, model in models.items()
    }
    return {"settings": settings.model_dump(), "models": cards}


def trouble_fields(troubles: Iterable[Trouble]) -> dict[str, Any]:
    """`warnings` has the warnings and the errors once more, as plain lines."""
    troubles = sorted(troubles, key=lambda trouble: -trouble.level)
    return {
        "troubles": [
            {"level": each.level.name.lower(), "camera": each.camera, "text": each.text}
            for each in troubles
        ],
        "warnings": [str(each) for each in troubles if each.level > Level.NOTE],
    }


def read_summary(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / SUMMARY).read_text()))


def is_partial(folder: Path) -> bool:
    """Another tool's results have no summary, or one of their own."""
    with suppress(OSError, ValueError, TypeError):
        return read_summary(folder).get("complete") is False
    return False


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    with atomic_file(folder / SUMMARY) as draft:
        draft.write_text(json.dumps({"format_version": 1, **summary}, indent=2) + "\n")
