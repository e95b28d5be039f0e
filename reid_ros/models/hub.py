"""Finds the files of a model in transformers' format: in a folder, or on the Hugging Face hub."""

import hashlib
import re
from functools import partial
from pathlib import Path

from reid_ros.errors import InputError

PREPROCESSOR = "preprocessor_config.json"
_FILES = ("config.json", "*.safetensors", "*.safetensors.index.json")


def pretrained_folder(name: str, revision: str | None = None) -> Path:
    """From the cache if it is there, since asking the hub for news would wait for the network."""
    if Path(name).is_dir():
        return Path(name)
    download = partial(_download, name, revision, _FILES)
    try:
        try:
            cached = download(local_files_only=True)
            whole = (cached / _FILES[0]).exists() and any(cached.glob(_FILES[1]))
        except OSError:
            whole = False
        return cached if whole else download()
    except (OSError, ValueError) as error:
        raise InputError(
            f"the detector '{name}' can't be loaded. Its first use needs the network, "
            "so for an offline site run `reid fetch` beforehand. "
            f"({str(error).splitlines()[0]})"
        ) from None


def newest_folder(name: str) -> Path:
    """The hub's present version, or else the cache's, with how it wants its pictures."""
    try:
        return _download(name, None, (*_FILES, PREPROCESSOR))
    except (OSError, ValueError) as error:
        raise InputError(
            f"'{name}' is no file or folder here, and the hub doesn't give a model of that name. "
            f"Check the name and the network. ({str(error).strip().splitlines()[0]})"
        ) from None


def _download(
    name: str, revision: str | None, files: tuple[str, ...], local_files_only: bool = False
) -> Path:
    from huggingface_hub import snapshot_download

    return Path(
        snapshot_download(
            name, revision=revision, allow_patterns=list(files), local_files_only=local_files_only
        )
    )


def weights_digest(name: str, revision: str | None = None) -> bytes:
    """Changes whenever the weights do. A pinned commit stands for them, and needs no download."""
    if not Path(name).is_dir() and re.fullmatch("[0-9a-f]{40}", revision or ""):
        return str(revision).encode()
    folder, digests = pretrained_folder(name, revision), []
    for path in sorted(path for pattern in _FILES for path in folder.glob(pattern)):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return b"".join(digests)
