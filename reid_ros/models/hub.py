"""Finds the files of a model in transformers' format: in a folder, or on the Hugging Face hub."""

import hashlib
import re
from functools import partial
from pathlib import Path

from reid_ros.errors import InputError

_FILES = ("config.json", "*.safetensors", "*.safetensors.index.json")


def pretrained_folder(name: str, revision: str | None = None) -> Path:
    """From the cache if it is there, since asking the hub for news would wait for the network."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    download = partial(snapshot_download, name, revision=revision, allow_patterns=list(_FILES))
    try:
        try:
            cached = Path(download(local_files_only=True))
            whole = (cached / _FILES[0]).exists() and any(cached.glob(_FILES[1]))
        except OSError:
            whole = False
        return cached if whole else Path(download())
    except (OSError, ValueError) as error:
        raise InputError(
            f"the detector '{name}' can't be loaded. Its first use needs the network, "
            "so for an offline site run `reid fetch` beforehand. "
            f"({str(error).splitlines()[0]})"
        ) from None


def weights_digest(name: str, revision: str | None = None) -> bytes:
    """Changes whenever the weights do. A pinned commit stands for them, and needs no download."""
    if not Path(name).is_dir() and re.fullmatch("[0-9a-f]{40}", revision or ""):
        return str(revision).encode()
    folder, digests = pretrained_folder(name, revision), []
    for path in sorted(path for pattern in _FILES for path in folder.glob(pattern)):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return b"".join(digests)
