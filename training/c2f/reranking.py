"""Chooses lambda on validation, and evaluates the whole scheme on test (section 5.2.5)."""

from collections.abc import Mapping

from pydantic import Field, PositiveInt

from reid_ros.matching.c2f import NEAREST
from reid_ros.matching.descriptions import describe_all
from reid_ros.models.bundle import Bundle, Model, Role
from training import processes
from training.bundles import MODEL_LABELLED, copy_models, earlier_models, rests_on_proposals
from training.c2f import published
from training.c2f.cmc_report import Scores, score_rows, write_cmc
from training.c2f.identities import read_identities
from training.c2f.protocol import DRAWS, Rule, score_subset
from training.data.checks import check_readable
from training.data.leaks import leak_warning
from training.data.records import Subset
from training.features import picture_batches, torch_describer
from training.job import Job, Recipe
from training.plots import plot
from training.settings import Settings
from training.tables import Table

_ROLES: tuple[Role, ...] = ("embedding", "matcher", "viewpoint", "windshield", "fine")
_DEPTHS = (10, 20, 30, 50)


class LambdaSettings(Settings):
    steps: PositiveInt = 20
    """Lambda is tried from 0 to 1 in this many steps."""
    k: PositiveInt = NEAREST
    """How many of the nearest are reranked."""
    draws: PositiveInt = DRAWS
    """Match rates are the mean over this many galleries."""


class EvaluationSettings(Settings):
    k: tuple[PositiveInt, ...] = Field(default=_DEPTHS, min_length=1)
    """How many of the nearest are reranked: one row for each."""
    draws: PositiveInt = DRAWS
    """Match rates are the mean over this many galleries."""


def _score(
    job: Job, models: Bundle, subsets: Mapping[str, Subset], rules: Mapping[str, Rule], draws: int
) -> Scores:
    describer, scores = torch_describer(models, job.device), {}
    for name, subset in subsets.items():
        batches = picture_batches(subset.records + subset.queries)
        coarse, windshields = describe_all(describer, batches)
        scores[name] = score_subset(subset, coarse, windshields, rules, draws, job.seed, job.device)
    return scores


def _mark(models: Bundle) -> str:
    return f", {MODEL_LABELLED}" if rests_on_proposals(models) else ""


def _search(job: Job, settings: LambdaSettings) -> list[Table]:
    split = read_identities(job.data)
    check_readable(split.validation)
    models = earlier_models(job, *_ROLES)
    weights = [step / settings.steps for step in range(settings.steps + 1)]
    rules = {str(weight): Rule(settings.k, weight) for weight in weights}
    subsets = {"validation": Subset(split.validation)}
    scores = _score(job, models, subsets, rules, settings.draws)["validation"]
    rates = [scores[name].curve[0] for name in rules]
    # On a tie, the weight that departs least from the coarse ranking.
    _, best = max(zip(rates, weights, strict=True))
    fine = models["fine"]
    thresholds = fine.card.thresholds | {"coarse_weight": best}
    tuned = Model(fine.card.model_copy(update={"thresholds": thresholds}), fine.folder)
    copy_models(models | {"fine": tuned}, job.out)
    curve = {"validation Top-1 (%)": {f"k={settings.k}": (weights, rates)}}
    processes.once(lambda: plot(job.out / "lambda.png", "lambda", curve))
    rows = {
        name: {"lambda": weight} | scores[str(weight)].figures()
        for name, weight in (("coarse", 1.0), (f"best{_mark(models)}", best))
    }
    return [
        Table(
            title="Lambda, on validation",
            rows=rows,
            note=f"Data: {split.dataset.name}.{leak_warning(models, split.dataset)}",
            published={"best": {"lambda": published.LAMBDA}},
        )
    ]


def _evaluate(job: Job, settings: EvaluationSettings) -> list[Table]:
    dataset = read_identities(job.data).dataset
    check_readable(dataset.test_records())
    models = earlier_models(job, *_ROLES)
    weight = models["fine"].card.thresholds["coarse_weight"]
    rules = {f"C2F k={k}{_mark(models)}": Rule(k, weight) for k in settings.k}
    scores = _score(job, models, dataset.tests, rules, settings.draws)
    processes.once(lambda: write_cmc(job.out, scores))
    return [
        Table(
            title="Table 6: reranking",
            rows=score_rows(scores),
            note=f"Data: {dataset.name}. Lambda is {weight:g}.{leak_warning(models, dataset)}",
            published=published.RERANKING,
        )
    ]


SEARCH = Recipe(
    "c2f-lambda", "Choose lambda for the bundle in --models.", LambdaSettings(), _search
)
EVALUATION = Recipe(
    "c2f-evaluate",
    "Match rates and CMC curves of the bundle in --models.",
    EvaluationSettings(),
    _evaluate,
    rows={f"k-{k}": {"k": [k]} for k in _DEPTHS},
)
