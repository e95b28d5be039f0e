"""The Faster R-CNN windshield detector (section 5.2.3)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)
from torch import Tensor, nn

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import corners, from_corners
from reid_ros.errors import InputError
from reid_ros.models.bundle import ModelCard
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import Normalize
from training.bundles import add_model, copy_models, earlier_models, marked
from training.c2f import published
from training.c2f.box_ap import box_ap
from training.c2f.windshield_start import Start, new_detector
from training.data.checks import check_readable
from training.data.layouts import read_dataset
from training.data.records import Dataset, Record
from training.data.splits import with_tests
from training.job import Job, Recipe
from training.loop import Task, fit
from training.sampling import shuffled_batches
from training.settings import Settings
from training.tables import Table

_VALIDATION_SHARE = 200 / 700


class WindshieldSettings(Settings):
    start: Start = "coco"
    """torchvision's COCO detector, timm's ImageNet backbone, or no published weights."""
    backbone: str = "resnet50.a1_in1k"
    """A timm ResNet."""
    channels: PositiveInt = 256
    """Of the feature pyramid."""
    size: int = Field(default=800, ge=32, multiple_of=32)
    """Crops are stretched to a square of this many pixels."""
    proposals: int = Field(default=512, ge=4)
    """The regions that are classified in each crop."""
    epochs: PositiveInt = 50
    """The one with the best validation AP75 is kept."""
    batch: PositiveInt = 4
    """Pictures in a batch."""
    learning_rate: PositiveFloat = 0.005
    """SGD's."""
    momentum: float = Field(default=0.9, ge=0, lt=1)
    """SGD's."""
    weight_decay: NonNegativeFloat = 0.0005
    """The L2 penalty."""
    warm_up_epochs: NonNegativeFloat = 0
    """The learning rate rises from 0 over this many. It helps without COCO's weights."""
    min_score: float = Field(default=0.5, ge=0, le=1)
    """Matching ignores windshields with a lower score."""

    @model_validator(mode="after")
    def _coco_fits(self) -> Self:
        if self.start == "coco" and (self.backbone.split(".")[0], self.channels) != (
            "resnet50",
            256,
        ):
            raise ValueError("COCO's weights need resnet50 and 256 channels. Set start=imagenet.")
        return self


def read_windshields(path: Path) -> Dataset:
    """The pictures, checked and with a side to validate on."""
    dataset = with_tests(read_dataset(path), _VALIDATION_SHARE)
    for side, records in (("training", dataset.train), ("validation", dataset.test_records())):
        if not any(record.windshields for record in records):
            raise InputError(
                f"{dataset.name} has no windshield boxes for {side}. "
                "Give a COCO file. c2f-propose drafts one."
            )
    check_readable(dataset.records())
    return dataset


def _examples(records: Sequence[Record], preprocessing: Preprocessing) -> tuple[Pixels, Floats]:
    """Pictures, and (B, 5) the picture's index and the edges, in 0..1, of each windshield."""
    pictures = [record.picture() for record in records]
    rows = [
        (index, *edges.clip(0, 1))
        for index, (record, picture) in enumerate(zip(records, pictures, strict=True))
        for edges in corners(np.reshape(record.windshields, (-1, 4))) / (picture.shape[1::-1] * 2)
    ]
    boxes = np.reshape(rows, (-1, 5))
    return preprocessing.batch(pictures), boxes[(boxes[:, 3:] > boxes[:, 1:3]).all(1)]


def _work(job: Job, settings: WindshieldSettings) -> list[Table]:
    models = earlier_models(job)
    dataset = read_windshields(job.data)
    preprocessing = Preprocessing(width=settings.size, height=settings.size)
    card = ModelCard(
        architecture="faster_rcnn",
        options=settings.model_dump(include={"backbone", "size", "channels", "proposals"}),
        preprocessing=preprocessing,
        cpu="torch",
        thresholds={"min_score": settings.min_score},
    )
    network, normalize = new_detector(card, settings.start), Normalize(preprocessing)

    def loss(pictures: Tensor, boxes: Tensor) -> Tensor:
        edges = [boxes[boxes[:, 0] == index, 1:].float() for index in range(len(pictures))]
        targets = [
            {"boxes": each * settings.size, "labels": each.new_ones(len(each)).long()}
            for each in edges
        ]
        losses = network.detector(list(normalize(pictures)), targets)
        return torch.stack(list(losses.values())).sum()

    def validate() -> dict[str, float]:
        found, truth = [], []
        for record in dataset.test_records():
            picture, boxes = _examples([record], preprocessing)
            crop = normalize(torch.as_tensor(picture, device=job.device))
            scored = network.detections(crop)[0].double().cpu().numpy()
            found.append(np.hstack([from_corners(scored[:, :4]), scored[:, 4:]]))
            truth.append(from_corners(boxes[:, 1:]))
        return {"AP50": box_ap(found, truth, 0.5), "AP75": box_ap(found, truth, 0.75)}

    task = Task(
        nn.ModuleList([normalize, network]),
        torch.optim.SGD(
            [parameter for parameter in network.parameters() if parameter.requires_grad],
            settings.learning_rate,
            settings.momentum,
            weight_decay=settings.weight_decay,
        ),
        plan=lambda rng: shuffled_batches(len(dataset.train), settings.batch, rng),
        load=lambda rows, rng: _examples([dataset.train[row] for row in rows], preprocessing),
        loss=loss,
        validate=validate,
        keep_best="AP75",
        rate=lambda epoch: (
            epoch / settings.warm_up_epochs if epoch < settings.warm_up_epochs else 1
        ),
    )
    best = fit(task, job.out, settings.epochs, job.seed, job.device)
    figures = {name: best[name] for name in ("AP50", "AP75")}
    data = marked(dataset.name, dataset.records())
    copy_models(models, job.out)
    add_model(job.out, "windshield", card, network, data, figures)
    return [
        Table(
            title="Windshield detection, on validation",
            rows={marked("Faster R-CNN", dataset.records()): figures},
            note=f"Data: {data}.",
            published=published.WINDSHIELD,
        )
    ]


RECIPE = Recipe(
    "c2f-windshield", "The Faster R-CNN windshield detector.", WindshieldSettings(), _work
)
