"""The whole paper: every stage in its own subfolder, and every row of its tables."""

from dataclasses import replace
from pathlib import Path

from reid_ros.errors import InputError
from reid_ros.models.bundle import read_bundle
from training import processes
from training.bundles import copy_models
from training.c2f import (
    coarse,
    fine,
    proposals,
    reranking,
    softmax,
    viewpoint,
    windshield,
    windshield_set,
)
from training.c2f.cmc_report import join_cmc
from training.c2f.fine import FineSettings
from training.c2f.identities import read_identities
from training.c2f.proposals import ProposalSettings
from training.c2f.reranking import EvaluationSettings, LambdaSettings
from training.c2f.softmax import SoftmaxSettings
from training.c2f.triplet import TripletSettings, check_batch
from training.c2f.viewpoint import ViewpointSettings
from training.c2f.windshield import WindshieldSettings
from training.c2f.windshield_set import WindshieldSetSettings
from training.data.records import Record, by_identity
from training.job import Job, Recipe
from training.progress import say
from training.settings import Settings, overridden
from training.tables import Table


class PaperSettings(Settings):
    ablations: bool = True
    """Also train the rows of tables 2 to 5 that the final models don't rest on."""
    viewpoint_data: Path | None = None
    """Pictures with viewpoints. Without it, the labels are proposed as c2f-propose does."""
    windshield_data: Path | None = None
    """Pictures with windshield boxes. Without it, they are proposed too."""
    propose: ProposalSettings = ProposalSettings()
    softmax: SoftmaxSettings = SoftmaxSettings()
    coarse: TripletSettings = TripletSettings()
    viewpoint: ViewpointSettings = ViewpointSettings()
    windshield: WindshieldSettings = WindshieldSettings()
    windshield_set: WindshieldSetSettings = WindshieldSetSettings()
    fine: FineSettings = fine.RECIPE.defaults
    search: LambdaSettings = LambdaSettings()
    evaluate: EvaluationSettings = EvaluationSettings()


class _Stages:
    def __init__(self, job: Job, ablations: bool) -> None:
        self._job = job
        self._ablations = ablations
        self.tables: dict[str, Table] = {}

    def run[Chosen: Settings](
        self, recipe: Recipe[Chosen], settings: Chosen, data: Path, models: Path | None = None
    ) -> Path:
        """Returns the folder of the run with `settings` themselves."""
        name = recipe.name.removeprefix("c2f-")
        runs = {name: settings}
        # The evaluation gives all its rows in one run.
        if self._ablations and recipe.name != reranking.EVALUATION.name:
            rows = {f"{name}-{row}": overridden(settings, of) for row, of in recipe.rows.items()}
            runs |= {folder: other for folder, other in rows.items() if other != settings}
        tables = []
        for folder, chosen in runs.items():
            say(f"stage {folder}")
            job = replace(self._job, data=data, out=self._job.out / folder, models=models)
            tables += recipe.run(job, chosen)
        merged = {row: figures for table in tables for row, figures in table.rows.items()}
        self.tables[name] = tables[0].model_copy(update={"rows": merged})
        return self._job.out / name


def _check_batches(train: list[Record], settings: PaperSettings) -> None:
    check_batch(train, settings.coarse)
    pictures = settings.windshield_set.min_pictures
    # A vehicle gives two windshields at best.
    most = sum(min(len(group) // pictures, 2) for group in by_identity(train))
    if most < settings.fine.identities:
        raise InputError(
            f"a batch takes {settings.fine.identities} windshields, but at most {most} can have "
            f"{pictures} pictures. Lower windshield_set.min_pictures or fine.identities."
        )


def _work(job: Job, settings: PaperSettings) -> list[Table]:
    stages = _Stages(job, settings.ablations)
    _check_batches(read_identities(job.data).train, settings)
    viewpoints, boxes = settings.viewpoint_data, settings.windshield_data
    if viewpoints is None or boxes is None:
        proposed = stages.run(proposals.RECIPE, settings.propose, job.data, job.models)
        viewpoints = viewpoints or proposed / proposals.VIEWPOINTS_FOLDER
        boxes = boxes or proposed / proposals.WINDSHIELDS_FOLDER
    # A fault in these would otherwise show only after days of other stages.
    viewpoint.read_viewpoints(viewpoints, settings.viewpoint)
    windshield.read_windshields(boxes)

    baseline = stages.run(softmax.RECIPE, settings.softmax, job.data)
    models = stages.run(coarse.RECIPE, settings.coarse, job.data)
    models = stages.run(viewpoint.RECIPE, settings.viewpoint, viewpoints, models)
    models = stages.run(windshield.RECIPE, settings.windshield, boxes, models)
    cut = stages.run(windshield_set.RECIPE, settings.windshield_set, job.data, models)
    models = stages.run(fine.RECIPE, settings.fine, cut, models)
    models = stages.run(reranking.SEARCH, settings.search, job.data, models)
    evaluation = stages.run(reranking.EVALUATION, settings.evaluate, job.data, models)

    copy_models(read_bundle(models), job.out)
    processes.once(lambda: join_cmc(job.out, [baseline, evaluation]))
    last = stages.tables["evaluate"]
    last.rows = {"softmax": next(iter(stages.tables["softmax"].rows.values()))} | last.rows
    return list(stages.tables.values())


RECIPE = Recipe("c2f", "The whole C2F paper, stage by stage.", PaperSettings(), _work, staged=True)
