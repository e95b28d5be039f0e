"""`reid replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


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
        Path | None, Option(metavar="FILE", help="Calibration, which overrides CameraInfo and tf.")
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
    overwrite: Annotated[bool, Option("--overwrite", help="Replace results in --out.")] = False,
) -> None:
    """Run the pipeline on every frame of a recording."""
    from reid_ros.cameras.cameras_file import read_cameras_file
    from reid_ros.cameras.site import Site
    from reid_ros.models.bundle import load_models
    from reid_ros.progress import progress_bar
    from reid_ros.recordings.results import require_free
    from reid_ros.recordings.sources import open_source
    from reid_ros.replay import replay_source
    from reid_ros.settings import read_settings

    settings, bundle = read_settings(config), load_models(models)
    source = open_source(sources, Site(read_cameras_file(cameras), uncalibrated), poses, rate)
    require_free(out, overwrite)
    with progress_bar("Replaying", source.count) as advance:
        summary = replay_source(source, settings, bundle, out, advance)
    counts = summary["counts"]
    print(
        f"{counts['images']} images, {counts['vehicles']} vehicles, "
        f"{summary['ms_per_image']['total']} ms per image. Results are in {out}"
    )
