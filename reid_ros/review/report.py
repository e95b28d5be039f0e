"""Gathers what the report shows."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reid_ros.evaluation.score import Labels, score
from reid_ros.models.bundle import Bundle
from reid_ros.progress import progress_bar, quiet
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.result_folder import REPORT
from reid_ros.recordings.sources import Source
from reid_ros.review.album import FILM_SIDE_PX, Album
from reid_ros.review.crops import crop_shots
from reid_ros.review.document import write_document
from reid_ros.review.ground import ground
from reid_ros.review.merge_curve import merge_curve
from reid_ros.review.mistakes import mistakes
from reid_ros.review.run import Run
from reid_ros.review.shots import data_url, fitted
from reid_ros.review.timeline import timeline
from reid_ros.review.vehicles import vehicles
from reid_ros.settings import Settings


@dataclass(frozen=True)
class Judging:
    """Labels, and what it takes to fuse the run again."""

    labels: Labels
    reports: Path
    """A bag of the run's."""
    settings: Settings
    models: Bundle


def write_report(
    out: Path, title: str, reopen: Callable[[], Source], judging: Judging | None = None
) -> Path:
    """Of the results in `out`, with pictures from their source."""
    run = Run(out)
    cards, error_shots = mistakes(run, judging.labels) if judging else ([], {})
    crops = crop_shots(run)
    # The run has already said all that reading and fusing it again would.
    with quiet():
        source = reopen()
        with progress_bar("Reporting", source.count) as advance:
            album = Album(run, source, {**crops, **error_shots}, advance)
        scores = judging and _scores(run.folder, judging)
    for view in (view for card in cards for view in card["views"]):
        view["url"] = album.taken.pop(view.pop("shot"), None)

    index = {"title": title, "duration": run.duration_ms, "start": run.start_ns // 10**6}
    index |= {"summary": run.summary, "scores": scores}
    pieces = {"mistakes": cards}
    for known, later in (_views(run, album), timeline(run), vehicles(run, album.taken)):
        index |= known
        pieces |= later
    write_document(out / REPORT, index, pieces)
    return out / REPORT


def _scores(out: Path, judging: Judging) -> dict[str, Any]:
    labels, curve = judging.labels, None
    if labels.boxes:
        curve = merge_curve(
            Bag(judging.reports).reports(), labels, judging.settings, judging.models
        )
    return {"figures": score(labels, out), "curve": curve}


def _views(run: Run, album: Album) -> tuple[dict[str, Any], dict[str, Any]]:
    """The cameras and the map."""
    cameras, pieces, views = [], dict[str, Any](), []
    for number, (name, camera) in enumerate(zip(run.cameras, album.cameras, strict=True)):
        film = sorted(camera.film, key=lambda picture: picture["t"])
        pieces |= {f"film-{number}-{place}": picture for place, picture in enumerate(film)}
        road = camera.empty_road()
        if road is not None and camera.geometry.calibrated:
            views.append((camera.geometry, road, camera.clear(road)))
        cameras.append(
            {
                "name": name,
                "width": camera.geometry.width,
                "height": camera.geometry.height,
                "film": [picture["t"] for picture in film],
                "road": None if road is None else data_url(fitted(road, FILM_SIDE_PX), 70),
                "route": camera.route if camera.moves else camera.route[:1],
            }
        )
    positions = run.listed[["x", "y"]].dropna().to_numpy()
    return {"cameras": cameras, "map": ground(positions, views) if len(positions) else None}, pieces
