"""What a bundle's models see in a data set's pictures."""

from collections.abc import Sequence
from dataclasses import replace

from reid_ros.labels import VIEWPOINTS
from reid_ros.matching.describer import Describer
from training.data.records import Record
from training.features import picture_batches


def with_viewpoints(describer: Describer, records: Sequence[Record]) -> list[Record]:
    viewpoints = [
        VIEWPOINTS[viewpoint]
        for crops in picture_batches(records)
        for viewpoint in describer.viewpoints(crops, describer.coarse(crops))
    ]
    return [
        replace(record, labels={"viewpoint": viewpoint})
        for record, viewpoint in zip(records, viewpoints, strict=True)
    ]


def with_windshields(describer: Describer, records: Sequence[Record]) -> list[Record]:
    windshields = [
        (tuple(box.tolist()),) if found and box[2:].min() >= 1 else ()
        for crops in picture_batches(records)
        for box, found in zip(*describer.windshield_boxes(crops), strict=True)
    ]
    return [
        replace(record, windshields=boxes)
        for record, boxes in zip(records, windshields, strict=True)
    ]
