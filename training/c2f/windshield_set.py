"""Cuts out windshields, and makes each vehicle's front and back an identity (section 5.2.4)."""

from dataclasses import replace

from pydantic import Field

from reid_ros.errors import InputError
from reid_ros.matching.describer import Describer
from training import processes
from training.bundles import earlier_models, marked, rests_on_proposals
from training.c2f import published
from training.c2f.identities import read_identities
from training.c2f.inference import with_viewpoints, with_windshields
from training.data.checks import check_readable
from training.data.crops_csv import write_crops
from training.data.records import Record, by_identity
from training.features import torch_describer
from training.job import Job, Recipe
from training.settings import Settings
from training.tables import Rows, Table


class WindshieldSetSettings(Settings):
    min_pictures: int = Field(default=5, ge=2)
    """A windshield with fewer pictures is left out."""


def _windshields(describer: Describer, records: list[Record], min_pictures: int) -> list[Record]:
    def common(records: list[Record]) -> list[Record]:
        groups = [group for group in by_identity(records) if len(group) >= min_pictures]
        return [records[index] for group in groups for index in group]

    facing = [
        replace(record, identity=f"{record.identity}/{record.labels['viewpoint']}")
        for record in with_viewpoints(describer, common(records))
        if record.labels["viewpoint"] != "side"
    ]
    found = with_windshields(describer, common(facing))
    return common([replace(r, part=r.windshields[0]) for r in found if r.windshields])


def _work(job: Job, settings: WindshieldSetSettings) -> list[Table]:
    split = read_identities(job.data)
    check_readable(split.dataset.train)
    models = earlier_models(job, "embedding", "viewpoint", "windshield")
    describer, proposed = torch_describer(models, job.device), rests_on_proposals(models)
    sides = {}
    for side, records in (("validation", split.validation), ("training", split.train)):
        found = _windshields(describer, records, settings.min_pictures)
        if not found:
            raise InputError(
                f"{split.dataset.name}: no {side} vehicle shows its windshield from one viewpoint "
                f"in {settings.min_pictures} pictures. Lower the setting 'min_pictures', or "
                "improve the viewpoint and windshield models."
            )
        sides[side] = [replace(record, model_labelled=proposed) for record in found]
    held = {record.name for record in sides["validation"]}
    processes.once(lambda: write_crops(job.out, sides["training"] + sides["validation"], held))
    rows: Rows = {
        marked(side, records): {"identities": len(by_identity(records)), "pictures": len(records)}
        for side, records in reversed(sides.items())
    }
    note = f"Data: {split.dataset.name}."
    return [Table(title="Windshield set", rows=rows, note=note, published=published.WINDSHIELD_SET)]


RECIPE = Recipe(
    "c2f-windshield-set",
    "Write the windshield data set, by identity and viewpoint.",
    WindshieldSetSettings(),
    _work,
)
