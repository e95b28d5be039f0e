"""`reid train detector`."""

import numpy as np

from reid_ros.errors import InputError
from reid_ros.models.bundle import ModelCard, read_bundle
from reid_ros.models.networks.pyramid_detector import STRIDE
from reid_ros.models.preprocessing import Preprocessing
from training import int8, processes
from training.bundles import MODEL_LABELLED, add_model, copy_models, halved
from training.detector.batches import Batches
from training.detector.calibration import calibrate
from training.detector.cut_outs import cut_sprites
from training.detector.fitting import fit_detector, starting_network
from training.detector.junctions import render_junctions
from training.detector.mosaic import Mosaics
from training.detector.picture_sets import read_set
from training.detector.settings import DetectorSettings
from training.detector.sprites import render_sprites
from training.detector.teacher import Teacher
from training.job import Job, Recipe
from training.tables import Table

_CARD = ModelCard(
    architecture="pyramid_detector",
    preprocessing=Preprocessing(width=768, height=432, stride=STRIDE),
)
_MIN_BOXES = 10
_VEHICLES_PER_JUNCTION, _JUNCTIONS_SHARE = 50, 0.06
_INT8_PICTURES = 100


def _work(job: Job, settings: DetectorSettings) -> list[Table]:
    earlier = read_bundle(job.models) if job.models else {}
    network, size = starting_network(earlier, settings.from_imagenet), _CARD.preprocessing
    assert size is not None
    teacher, rng = Teacher(job.device), np.random.default_rng(job.seed)
    sets = [read_set(job.data, chosen, teacher) for chosen in settings.sets]
    held = [example for each in sets for example in each.held_out]
    if (boxes := sum(len(example.labels.sure) for example in held)) < _MIN_BOXES:
        raise InputError(
            f"{job.data} shows too few road users: the pictures that are held out to calibrate "
            f"the scores have {boxes}, and need {_MIN_BOXES}. Add more pictures."
        )
    sources, shares = [each.learnt for each in sets], [chosen.share for chosen in settings.sets]
    if junctions := render_junctions(settings.simulated // _VEHICLES_PER_JUNCTION, rng):
        sources, shares = [*sources, junctions], [*shares, _JUNCTIONS_SHARE * sum(shares)]
    mosaics = Mosaics(sources, shares, size.width * size.height)
    learnt = [example for each in sets for example in each.learnt]
    sprites = render_sprites(settings.simulated, rng)
    sprites += cut_sprites(learnt, 2 * settings.simulated, rng)
    fit_detector(network, Batches(mosaics, sprites), size, settings.schedule, job)

    figures = calibrate(network, size, held)
    start = "ImageNet weights" if settings.from_imagenet else "an earlier detector"
    credit = settings.credit or job.data.resolve().name
    data = f"{credit}, partly {MODEL_LABELLED}; simulated vehicles; {start}."
    rounded = {f"{name} (held out)": round(float(value), 3) for name, value in figures.items()}
    copy_models({role: model for role, model in earlier.items() if role != "detector"}, job.out)
    model = add_model(job.out, "detector", _CARD, halved(network), data, rounded)

    def quantize() -> None:
        pictures = [held[row].picture() for row in rng.permutation(len(held))[: 2 * _INT8_PICTURES]]
        quick, agreement = int8.quantize(model, pictures[::2], pictures[1::2], int8.same_boxes)
        figures["int8's agreement"] = agreement
        copy_models(read_bundle(job.out) | {"detector": quick}, job.out)

    processes.once(quantize)
    note = f"{len(held)} held-out pictures, whose labels are partly {MODEL_LABELLED}."
    return [Table(title="Detector", rows={"detector": figures}, note=note)]


RECIPE = Recipe(
    "detector", "The default detector, on YOLO, VOC or COCO folders.", DetectorSettings(), _work
)
