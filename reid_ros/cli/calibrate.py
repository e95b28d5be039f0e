"""`reid calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reid_ros.errors import InputError


def calibrate(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="SOURCE...",
            help="Bags, one video or picture folder per camera, or a CSV of boxes.",
        ),
    ],
    map_image: Annotated[
        Path | None,
        Option("--map", metavar="IMAGE", help="Click points on this aerial image or plan."),
    ] = None,
    points: Annotated[
        Path | None,
        Option(metavar="CSV", help="Take points from camera,u,v and x,y or latitude,longitude."),
    ] = None,
    learn: Annotated[
        bool, Option("--learn", help="Save the homographies that the traffic teaches.")
    ] = False,
    out: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="The cameras file. If it exists, its lenses are used and its other content stays.",
        ),
    ] = Path("cameras.yaml"),
    cameras: Annotated[
        Path | None,
        Option(metavar="FILE", help="What a new --out starts from, such as the lenses' YAML."),
    ] = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The page's port. 0 takes a free one.")
    ] = 0,
    rate: Annotated[
        float | None, Option(min=0.01, metavar="HZ", help="The frame rate of picture folders.")
    ] = None,
    topics: Annotated[
        str, Option(metavar="PATTERN", help="The bag's topics to use, as globs joined by commas.")
    ] = "*",
    config: Annotated[
        Path | None, Option(metavar="FILE", help="With --learn: a YAML file of settings.")
    ] = None,
    models: Annotated[
        Path | None, Option(metavar="DIR", help="With --learn: a bundle of models.")
    ] = None,
    uncalibrated: Annotated[
        bool, Option("--uncalibrated", help="Ignore every lens and pose that is known.")
    ] = False,
) -> None:
    """Place fixed cameras in the map, and save the cameras file."""
    if [bool(map_image), bool(points), learn].count(True) != 1:
        raise InputError("give one of --map IMAGE, --points CSV and --learn.")
    if (config or models) and not learn:
        raise InputError("--config and --models go with --learn.")
    from reid_ros.calibration.target_file import TargetFile
    from reid_ros.calibration.views import Recording

    recording, target = Recording(sources, rate, topics, uncalibrated), TargetFile(out, cameras)
    if map_image:
        from reid_ros.calibration.by_clicks import calibrate_by_clicks

        calibrate_by_clicks(recording, target, map_image, port)
    elif points:
        from reid_ros.calibration.by_points import calibrate_by_points

        calibrate_by_points(recording, target, points)
    else:
        from reid_ros.calibration.by_traffic import calibrate_by_traffic

        calibrate_by_traffic(recording, target, config, models)
