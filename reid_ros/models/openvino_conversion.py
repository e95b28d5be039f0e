"""Converts a model from torch to OpenVINO's format."""

import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from reid_ros.errors import InputError
from reid_ros.models.bundle import Model, ModelCard
from reid_ros.models.openvino_import import openvino

if TYPE_CHECKING:
    from torch.fx import Graph

_LARGE_PIXELS = 230 * 230
_BAD_INPUT = 2


def convert(model: Model, path: Path) -> None:
    """Writes `path`, an .xml file, and the weights beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as drafts:
        draft = Path(drafts, path.name)
        if model.card.cpu == "openvino_int8":
            # Together, torch and the calibration would hold over 3 GB, so each gets a process.
            floats = Path(drafts, "floats.xml")
            _run(__name__, model.card.model_dump_json(), model.folder, floats)
            size = model.card.preprocessing
            assert size is not None
            _run("reid_ros.models.quantization", floats, draft, str(size.width), str(size.height))
        else:
            _export(model, draft)
        # The .xml comes last, since its presence tells other processes that the model is whole.
        for final in (path.with_suffix(".bin"), path):
            Path(drafts, final.name).replace(final)


def _run(module: str, *arguments: str | Path) -> None:
    child = subprocess.run(
        [sys.executable, "-P", "-m", module, *arguments], capture_output=True, text=True
    )
    if child.returncode == _BAD_INPUT:
        raise InputError(child.stderr.splitlines()[-1])
    if child.returncode:
        raise RuntimeError(f"{module} ended with status {child.returncode}:\n{child.stderr}")


def _export(model: Model, path: Path) -> None:
    import torch

    from reid_ros.models.weights import load_network, with_preprocessing

    network, size = load_network(model), model.card.preprocessing
    free, fixed = torch.export.Dim.AUTO, torch.export.Dim.STATIC
    if size:
        # A large picture fills the processor without a batch.
        alone = size.width * size.height > _LARGE_PIXELS
        examples = [torch.zeros(1 if alone else 2, size.height, size.width, 3, dtype=torch.uint8)]
        sides = [-1, -1] if size.stride else [size.height, size.width]
        shapes = [[1 if alone else -1, *sides, 3]]
    else:
        examples = [torch.zeros(2, width) for width in network.input_widths]  # type: ignore[union-attr]
        shapes = [[-1, example.shape[1]] for example in examples]
    dimensions = [[free if side < 0 else fixed for side in shape] for shape in shapes]
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        whole = with_preprocessing(network, model.card)
        program = torch.export.export(whole, tuple(examples), dynamic_shapes=tuple(dimensions))
        _name_by_module(program.graph)
        converted = openvino.convert_model(program, input=shapes)
    openvino.save_model(converted, path, compress_to_fp16=False)


def _name_by_module(graph: "Graph") -> None:
    """Quantization leaves out some modules, which it finds by their operations' names."""
    for node in graph.nodes:
        inner = node.op == "call_function" and all(user.op != "output" for user in node.users)
        if inner and (modules := node.meta.get("nn_module_stack")):
            path, _ = list(modules.values())[-1]
            node.name = f"in_{path.replace('.', '_')}__{node.name}"


if __name__ == "__main__":
    card, folder, out = sys.argv[1:]
    try:
        _export(Model(ModelCard.model_validate_json(card), Path(folder)), Path(out))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(_BAD_INPUT)
