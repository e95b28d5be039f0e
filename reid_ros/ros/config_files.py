"""Finds what the repository keeps in config/, wherever the package is installed."""

from pathlib import Path


def config_file(name: str) -> Path:
    package = Path(__file__).absolute().parents[1]
    folders = [package.parent / "config", *(up / "share/reid_ros/config" for up in package.parents)]
    return next(folder / name for folder in folders if (folder / name).is_file())
