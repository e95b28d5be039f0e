"""`reid fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def fetch(
    models: Annotated[
        Path | None,
        Option(metavar="DIR", help="A bundle to prepare besides the default and large ones."),
    ] = None,
) -> None:
    """Download and compile the models, so that nothing needs the network afterwards."""
    from reid_ros.cache import cache_folder
    from reid_ros.fusion.__main__ import compile_loops
    from reid_ros.fusion.tracking.model import ARCHITECTURE
    from reid_ros.models.bundle import LARGE, load_models
    from reid_ros.models.runtime import choose_device, load_runner

    device = choose_device()
    # The large detector teaches `reid adapt`, and checks what that has fitted.
    bundles = [load_models(folder) for folder in (models, None, LARGE)]
    for model in {m.hash: m for bundle in bundles for m in bundle.values()}.values():
        if model.card.architecture != ARCHITECTURE:
            load_runner(model, device)
    compile_loops()
    print(f"The models are ready, in {cache_folder()} and in the Hugging Face cache.")
