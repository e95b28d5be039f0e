"""`reid replay`."""

import math
from pathlib import Path
from typing import Annotated

from typer import Option

from reid_ros.cli import source_options as options
from reid_ros.errors import InputError


def replay(
    sources: options.Sources,
    out: Annotated[Path, Option(metavar="DIR", help="Where the results go.")],
    config: options.Config = None,
    cameras: options.Cameras = None,
    poses: options.Poses = None,
    since: options.Since = 0.0,
    until: Annotated[
        float | None,
        Option(min=0, metavar="SECONDS", help="Stop this long after the recording's start."),
    ] = None,
    rate: options.Rate = None,
    models: options.Models = None,
    uncalibrated: Annotated[
        bool, Option("--uncalibrated", help="Ignore every calibration and pose.")
    ] = False,
    topics: options.Topics = "*",
    start: options.Starts = None,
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
    from reid_ros.recordings.excerpt import Excerpt
    from reid_ros.recordings.recording import Recording
    from reid_ros.recordings.result_folder import BAG, require_free
    from reid_ros.recordings.sources import Source, open_source
    from reid_ros.replay import Outputs, replay_source
    from reid_ros.settings import read_settings
    from reid_ros.troubles import Level

    if labels and not report:
        raise InputError("--labels goes with --report. `reid evaluate` gives the scores alone.")
    settings, bundle, site = read_settings(config), load_models(models), read_cameras_file(cameras)
    starts_ns = options.starts_ns(start)
    excerpt = Excerpt(since, math.inf if until is None else until, rate)

    def opened() -> Source:
        return open_source(sources, Site(site, uncalibrated), poses, excerpt, topics, starts_ns)

    source, truth = opened(), read_labels(labels) if labels else None
    if truth and truth.boxes:
        require_labelled(source.cameras, truth.site)
    recording = Recording(
        sources=sources, cameras=cameras, topics=topics, starts_ns=starts_ns,
        since_s=since, until_s=until, rate_hz=rate,
    )  # fmt: skip
    with TemporaryDirectory(prefix="reid-") as scratch:
        # The report fuses the run's reports again, so they are kept until then.
        kept = (out if bag else Path(scratch)) / BAG
        pictured = recording if source.has_pictures else None
        outputs = Outputs(mot, kept if bag or truth else None, report, overwrite, pictured)
        require_free(out, overwrite, outputs.files(source, out), sources)
        with progress_bar("Replaying", source.count) as advance:
            summary = replay_source(source, settings, bundle, out, advance, outputs)
        counts, warnings = summary["counts"], len(source.troubles.at(Level.WARNING))
        print(
            f"{counts['images']} images, {counts['vehicles']} vehicles, "
            f"{summary['ms_per_image']['total']} ms per image"
            + f", {warnings} warning{'s' * (warnings > 1)}" * bool(warnings)
            + f". Results are in {out}"
        )
        if report:
            from reid_ros.review.report import Judging, write_report

            title = ", ".join("/".join(path.resolve().parts[1:][-2:]) for path in sources)
            judging = Judging(truth, kept, settings, bundle) if truth else None
            print(f"The report is {write_report(out, title, opened, judging)}")
    if errors := source.troubles.at(Level.ERROR):
        names = ", ".join(dict.fromkeys(error.camera for error in errors))
        raise InputError(f"the results in {out} are not right, because of {names}: see above.")
