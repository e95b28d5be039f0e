"""Line plots, as PNG files."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from reid_ros.atomic_file import atomic_file

Lines = Mapping[str, tuple[ArrayLike, ArrayLike]]
"""Each line's name, and its x and y values."""


def plot(path: Path, x_label: str, panels: Mapping[str, Lines]) -> None:
    """One panel for each y label, side by side."""
    figure = Figure(figsize=(5.5 * len(panels), 4.2), layout="constrained")
    for index, (y_label, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), index, xlabel=x_label, ylabel=y_label)
        for name, (x, y) in lines.items():
            axes.plot(x, y, label=name, marker=".", markevery=[-1])
        axes.grid(alpha=0.3)
        axes.legend()
    with atomic_file(path) as draft:
        figure.savefig(draft, dpi=110)
