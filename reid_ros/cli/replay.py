"""`reid replay`."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reid_ros.errors import InputError


def replay(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="SOURCE...",
            help="Bags, one video or picture folder per camera, or a CSV of boxes.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the results go.")],
    config: Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings.")] = None,
    cameras: Annotated[
        Path | None, Option(metavar="FILE", help="A cameras file, or camera_calibration's YAML.")
    ] = None,
    poses: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Moving cameras' poses, for a CSV of boxes. Default: poses.csv beside it.",
        ),
    ] = None,
    rate: Annotated[
        float | None, Option(min=0.01, metavar="HZ", help="The frame rate of picture folders.")
    ] = None,
    models: Annotated[
        Path | None, Option(metavar="DIR", help="A bundle whose models replace the shipped ones.")
    ] = None,
    uncalibrated: Annotated[
        bool, Option("--uncalibrated", help="Ignore every calibration and pose.")
    ] = False,
    topics: Annotated[
        str, Option(metavar="PATTERN", help="The bag's topics to use, as globs joined by commas.")
    ] = "*",
    start: Annotated[
        list[str] | None,
        Option(metavar="CAMERA=SECONDS", help="When a video starts. Once for each; default 0."),
    ] = None,
    report: Annotated[
        bool, Option("--report", help="Also write report.html, which holds pictures.")
    ] = False,
    labels: Annotated[
        Path | None, Option(metavar="DIR", help="Labels to score the report against.")
    ] = None,
    mot: Annotated[bool, Option("--mot", help="Also write MOTChallenge text.")] = False,
    bag: Annotated[
        bool, Option("--bag", help="Also write the reports and lists as a bag.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace results in --out.")] = False,
) -> None:
    """Run the pipeline on every frame of a recording."""
    from tempfile import TemporaryDirectory

    from reid_ros.cameras.cameras_file import read_cameras_file
    from reid_ros.cameras.site import Site
    from reid_ros.evaluation.box_matching import require_labelled
    from reid_ros.evaluation.score import read_labels
    from reid_ros.models.bundle import load_models
    from reid_ros.progress import progress_bar
    from reid_ros.recordings.result_folder import BAG, require_free
    from reid_ros.recordings.sources import Source, open_source
    from reid_ros.replay import Outputs, replay_source
    from reid_ros.settings import read_settings

    if labels and not report:
        raise InputError("--labels goes with --report. `reid evaluate` gives the scores alone.")
    settings, bundle, site = read_settings(config), load_models(models), read_cameras_file(cameras)
    starts_ns = dict(map(_start_of, start or ()))

    def opened() -> Source:
        return open_source(sources, Site(site, uncalibrated), poses, rate, topics, starts_ns)

    source, truth = opened(), read_labels(labels) if labels else None
    if truth and truth.boxes:
        require_labelled(source.cameras, truth.site)
    with TemporaryDirectory(prefix="reid-") as scratch:
        # The report fuses the run's reports again, so they are kept until then.
        kept = (out if bag else Path(scratch)) / BAG
        outputs = Outputs(
            mot, kept if bag or truth else None, site.frame, site.origin, report, overwrite
        )
        require_free(out, overwrite, outputs.files(source, out), sources)
        with progress_bar("Replaying", source.count) as advance:
            summary = replay_source(source, settings, bundle, out, advance, outputs)
        counts = summary["counts"]
        print(
            f"{counts['images']} images, {counts['vehicles']} vehicles, "
            f"{summary['ms_per_image']['total']} ms per image. Results are in {out}"
        )
        if report:
            from reid_ros.review.report import Judging, write_report

            title = ", ".join("/".join(path.resolve().parts[1:][-2:]) for path in sources)
            judging = Judging(truth, kept, settings, bundle) if truth else None
            print(f"The report is {write_report(out, title, opened, judging)}")


def _start_of(text: str) -> tuple[str, int]:
    if not (given := re.fullmatch(r"(.+)=([-+]?\d{1,10}(\.\d*)?)", text)):
        raise InputError(f"--start takes CAMERA=SECONDS, such as north=1.5, and not '{text}'.")
    return given[1], int(Decimal(given[2]) * 10**9)
