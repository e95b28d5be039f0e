"""`reid adapt`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def adapt(
    sources: Annotated[
        list[Path],
        Argument(metavar="SOURCE...", help="Bags, or one video or picture folder per camera."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the bundle.")],
    cameras: Annotated[
        Path | None, Option(metavar="FILE", help="Calibration, which overrides CameraInfo and tf.")
    ] = None,
    rate: Annotated[
        float | None, Option(min=0.01, metavar="HZ", help="The frame rate of picture folders.")
    ] = None,
    until: Annotated[
        float | None, Option(min=0.01, metavar="SECONDS", help="Use only the first seconds.")
    ] = None,
    images: Annotated[int, Option(help="About how many the large detector labels.")] = 360,
    pixels: Annotated[
        int | None, Option(help="The area of the detector's input. Default: the shipped one's.")
    ] = None,
    steps: Annotated[int, Option(min=1, help="Batches that the detector learns.")] = 300,
    export: Annotated[
        bool, Option("--export", help="Also store the vehicles' pictures, for `reid train`.")
    ] = False,
    device: Literal["auto", "cpu", "cuda"] = "auto",
) -> None:
    """Tune the models to a site, on its unlabelled footage. Repeat the command to resume it."""
    from reid_ros.models.runtime import choose_device
    from training.adapt.recipe import RECIPE
    from training.job import Job
    from training.settings import overridden

    wishes = {
        "sources": [source.absolute() for source in sources],
        "cameras": cameras and cameras.absolute(),
        "rate_hz": rate,
        "until_s": until,
        "images": images,
        "pixels": pixels,
        "steps": steps,
        "export": export,
    }
    # A run is resumed only with the same calibration.
    job = Job(cameras or out, out, device=choose_device(device))
    tables = RECIPE.run(job, overridden(RECIPE.defaults, wishes))
    print("\n".join(table.markdown() for table in tables))
    print(f"The bundle is in {out}. Use it with --models {out}, or models:={out}")
