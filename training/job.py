"""What a recipe is, and how one is run into a folder."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from pydantic import TypeAdapter

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError
from reid_ros.models.bundle import read_bundle
from reid_ros.models.runtime import Device
from training import processes
from training.data.layouts import LABEL_FILES
from training.progress import say
from training.settings import Settings
from training.tables import Table

NO_DATA = Path(os.devnull)
"""Stands for --data where a recipe can do without."""
_RUN = "run.json"
_TABLES = TypeAdapter(list[Table])


@dataclass(frozen=True)
class Job:
    data: Path
    out: Path
    models: Path | None = None
    """The bundle of an earlier stage."""
    seed: int = 0
    device: Device = "cpu"


@dataclass(frozen=True)
class Recipe[Chosen: Settings]:
    name: str
    summary: str
    defaults: Chosen
    work: Callable[[Job, Chosen], list[Table]]
    """Runs in every process of torchrun, so it writes files through `processes.once`."""
    rows: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The settings behind each row of the paper's table."""
    staged: bool = False
    """The work only runs other recipes, in subfolders, and those guard their own settings."""
    needs_data: bool = True

    def run(self, job: Job, settings: Chosen) -> list[Table]:
        """Starts the job, resumes it, or returns its results if it has finished."""
        self._claim(job, settings)
        results = job.out / "results.json"
        if results.exists() and not self.staged:
            say(f"{job.out}: already finished")
            return _TABLES.validate_json(results.read_bytes())
        with torch.random.fork_rng([]):
            torch.manual_seed(job.seed)
            tables = self.work(job, settings)

        def write() -> None:
            with atomic_file(job.out / "results.md") as draft:
                draft.write_text("\n".join(table.markdown() for table in tables), "utf-8")
            with atomic_file(results) as draft:
                draft.write_bytes(_TABLES.dump_json(tables, indent=2))

        processes.once(write)
        return tables

    def _claim(self, job: Job, settings: Chosen) -> None:
        """Makes sure that the folder holds nothing but this very run."""
        run: dict[str, Any] = {"recipe": self.name}
        if not self.staged:
            models = read_bundle(job.models) if job.models else {}
            run |= {"data": str(job.data.resolve()), "seed": job.seed}
            run |= {"labels' hash": _labels_hash(job.data)}
            for role, model in models.items():
                run |= {f"{role} model": model.hash, f"{role} thresholds": model.card.thresholds}
            run |= {name: value for name, value, _ in settings.listed()}
        text = json.dumps(run, indent=2, default=str)

        def claim() -> None:
            try:
                if job.out.exists() and any(path.name != _RUN for path in job.out.iterdir()):
                    _check_same_run(job.out, json.loads(text))
                with atomic_file(job.out / _RUN) as draft:
                    draft.write_text(text + "\n")
            except OSError as error:
                raise InputError(f"can't write to {job.out}: {error.strerror}.") from None

        processes.once(claim)


def _labels_hash(data: Path) -> str:
    """Of the files that a user may correct between two runs."""
    files = [path for path in (data, *(data / name for name in LABEL_FILES)) if path.is_file()]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


def _check_same_run(out: Path, run: dict[str, Any]) -> None:
    try:
        earlier = dict(json.loads((out / _RUN).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        raise InputError(f"{out} holds other files. Choose a new or empty --out.") from None
    for name in run | earlier:
        if earlier.get(name) != run.get(name):
            raise InputError(
                f"{out} holds a run whose {name} is {earlier.get(name)}, not {run.get(name)}. "
                "Repeat its command to resume it, remove it, or choose another --out."
            )
