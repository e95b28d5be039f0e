"""`reid fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def fetch(
    models: Annotated[
        Path | None, Option(metavar="DIR", help="A bundle to prepare besides the default models.")
    ] = None,
) -> None:
    """Download and compile the models, so that nothing needs the network afterwards."""
    from reid_ros.cache import cache_folder
    from reid_ros.models.bundle import load_models
    from reid_ros.models.mobile_trunk import mobile_trunk
    from reid_ros.models.runtime import choose_device, load_runner

    device = choose_device()
    for model in [*load_models(models).values(), *(load_models().values() if models else ())]:
        load_runner(model, device)
    mobile_trunk(0, pretrained=True)  # `reid adapt` starts from it.
    print(f"The models are ready, in {cache_folder()} and in the Hugging Face cache.")
