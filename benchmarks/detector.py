"""AP50 of the default and the large detector, on street pictures that neither has learnt from."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from reid_ros.cameras.decoding import decode_file
from reid_ros.core.report import Detections
from reid_ros.labels import PEDESTRIAN
from reid_ros.models.bundle import LARGE, Model, load_models
from reid_ros.models.runtime import choose_device
from reid_ros.perception.detector import Detector
from reid_ros.perception.sharing import side_by_side
from reid_ros.prefetch import prefetched
from reid_ros.yaml_file import read_yaml
from training.c2f.box_ap import box_ap
from training.data.box_folders import AnnotatedPicture, pictures_in, read_boxes
from training.detector import settings
from training.tables import Table

_SINGAPORES_CLASSES = ("car", "lorry_truck", "van", "bike", "bus")
_NIGHT_FROM, _NIGHT_UNTIL = "1930", "0700"
_MIN_SCORE = 0.01


def scoring_sets(streets: Path) -> dict[str, list[AnnotatedPicture]]:
    """The pictures that the shipped detector's settings exclude."""
    shipped = read_yaml(Path(settings.__file__).with_name("street_pictures.yaml"))
    excluded = []
    for chosen in settings.DetectorSettings.model_validate(shipped).sets:
        if chosen.exclude:
            folder = streets / chosen.folder
            paths = [path for path in pictures_in(folder) if any(map(path.match, chosen.exclude))]
            names = () if chosen.own_labels else _SINGAPORES_CLASSES
            excluded.append(read_boxes(folder, paths, names))
    singapore, manaus = excluded
    by_day = [_NIGHT_UNTIL <= each.path.stem.rpartition("_")[2] < _NIGHT_FROM for each in singapore]
    return {
        "vehicles by day": [each for each, day in zip(singapore, by_day, strict=True) if day],
        "vehicles by night": [each for each, day in zip(singapore, by_day, strict=True) if not day],
        "people": manaus,
    }


def average_precisions(model: Model, sets: dict[str, list[AnnotatedPicture]]) -> dict[str, float]:
    device, cores = choose_device(), side_by_side().detecting
    detector = Detector(model, device, cores)

    def detect(picture: AnnotatedPicture) -> Detections:
        return detector.in_picture(decode_file(picture.path), _MIN_SCORE)

    figures = {}
    for name, pictures in sets.items():
        found, truth, people = [], [], name == "people"
        threads = cores.streams if device == "cpu" else 1
        for picture, seen in zip(pictures, prefetched(detect, pictures, threads), strict=True):
            seen = seen[(seen.labels == PEDESTRIAN) == people]
            found.append(np.column_stack([seen.boxes, seen.scores]))
            truth.append(picture.boxes[[(kind == "people") == people for kind in picture.names]])
        figures[name] = round(box_ap(found, truth, 0.5), 3)
    return figures


def main(
    streets: Annotated[Path, typer.Argument(help="The folder of the street pictures.")],
    models: Annotated[Path | None, typer.Option(help="A bundle to score as well.")] = None,
) -> None:
    sets = scoring_sets(streets)
    folders = {"default": None, "large": LARGE} | ({str(models): models} if models else {})
    rows = {
        name: average_precisions(load_models(folder)["detector"], sets)
        for name, folder in folders.items()
    }
    note = "; ".join(f"{name}: {len(pictures)} pictures" for name, pictures in sets.items())
    print(Table(title="AP50", rows=rows, note=note).markdown())


if __name__ == "__main__":
    typer.run(main)
