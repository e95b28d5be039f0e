"""The worst errors, as the page shows them."""

from typing import Any

import numpy as np

from reid_ros.evaluation.box_matching import match_boxes
from reid_ros.evaluation.mistakes import worst_mistakes
from reid_ros.evaluation.score import Labels
from reid_ros.evaluation.tables import BoxRows
from reid_ros.review.run import BOX, Run
from reid_ros.review.shots import Shot

_PER_KIND = 4
_SIDE_PX = 320


def mistakes(run: Run, labels: Labels) -> tuple[list[dict[str, Any]], dict[str, Shot]]:
    """Each has `views`, which name their picture among the shots."""
    if not (truth := labels.boxes):
        return [], {}
    found = BoxRows(
        run.boxes["stamp_ns"].to_numpy(),
        np.array(run.cameras, str)[run.boxes["camera"]],
        run.boxes["vehicle_id"].to_numpy(),
        run.boxes[BOX].to_numpy(),
        np.zeros(len(run.boxes), bool),
    )
    cards, shots = [], dict[str, Shot]()
    for mistake in worst_mistakes(match_boxes(truth, found, labels.site), _PER_KIND):
        views = []
        for table, rows in ((found, mistake.found_rows), (truth, mistake.label_rows)):
            for row in (row for row in rows if table.cameras[row] in run.cameras):
                camera, stamp_ns = run.cameras.index(table.cameras[row]), int(table.stamps_ns[row])
                shots[name := f"mistake-{len(shots)}"] = Shot(
                    camera, stamp_ns, table.boxes[row], _SIDE_PX, context=True
                )
                view = {"camera": camera, "t": run.time_ms(camera, stamp_ns), "shot": name}
                if table is found:
                    view |= {"id": int(found.ids[row]), "t": int(run.boxes["t"].iat[row])}
                views.append(view)
        if views:
            cards.append({"kind": mistake.kind, "count": mistake.count, "views": views})
    return cards, shots
