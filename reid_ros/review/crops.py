"""Chooses the boxes that show each vehicle best."""

import numpy as np

from reid_ros.review.run import BOX, Run
from reid_ros.review.shots import Shot

MAX_CROPS = 40_000
# Up to this many, each camera shows a vehicle three times, and larger.
_FEW_CROPS = 3000
_BORDER_PX = 4


def crop_shots(run: Run) -> dict[int, Shot]:
    """By row of the boxes. Over the limit, the briefest sightings go without."""
    boxes = run.boxes
    sightings = boxes.groupby(["vehicle_id", "camera"])
    each, side_px = (3, 144) if 3 * sightings.ngroups <= _FEW_CROPS else (1, 80)
    sizes = sightings["t"].transform("size")
    right, bottom = boxes["x"] + boxes["w"], boxes["y"] + boxes["h"]
    margins = [boxes["x"], boxes["y"]]
    margins += [edge.groupby(boxes["camera"]).transform("max") - edge for edge in (right, bottom)]
    whole = np.min(margins, axis=0) > _BORDER_PX
    worth = np.sqrt(boxes["w"] * boxes["h"]) * boxes["score"] * np.where(whole, 1, 0.2)
    rows = worth.groupby(sightings.ngroup() * each + sightings.cumcount() * each // sizes).idxmax()
    chosen = boxes.loc[sizes[rows].nlargest(MAX_CROPS).index]
    columns = chosen.index, chosen["camera"], chosen["stamp_ns"], chosen[BOX].to_numpy()
    return {
        row: Shot(camera, stamp_ns, box, side_px)
        for row, camera, stamp_ns, box in zip(*columns, strict=True)
    }
