"""`reid check`."""

from typer import Exit

from reid_ros.cli import source_options as options


def check(
    sources: options.Sources,
    config: options.Config = None,
    cameras: options.Cameras = None,
    poses: options.Poses = None,
    since: options.Since = 0.0,
    rate: options.Rate = None,
    models: options.Models = None,
    topics: options.Topics = "*",
    start: options.Starts = None,
) -> None:
    """Say what a recording holds, and what is wrong with it. Status 2 if it can't be used."""
    from reid_ros.cameras.cameras_file import read_cameras_file
    from reid_ros.cameras.site import Site
    from reid_ros.check import check_source
    from reid_ros.cli.camera_table import print_cameras, print_troubles
    from reid_ros.models.bundle import load_models
    from reid_ros.progress import quiet
    from reid_ros.recordings.excerpt import Excerpt
    from reid_ros.recordings.sources import open_source
    from reid_ros.settings import read_settings
    from reid_ros.troubles import Level

    settings, bundle, file = read_settings(config), load_models(models), read_cameras_file(cameras)
    excerpt = Excerpt(since, rate_hz=rate)
    with quiet():
        source = open_source(sources, Site(file), poses, excerpt, topics, options.starts_ns(start))
        rows, seconds = check_source(source, settings, bundle)
    print_cameras(rows, troubles := list(source.troubles))
    print_troubles(troubles)
    print(f"This is from {seconds:.1f} s of the recording. --since checks a later part.")
    raise Exit(2 * bool(source.troubles.at(Level.ERROR)))
