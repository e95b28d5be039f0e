"""The site's usual traffic: how it moves at each spot, and where it enters and leaves the views."""

import math

import numpy as np

from reid_ros.core.arrays import Record, Records
from reid_ros.fusion.compiled import inlined

CELL_M = 3.0
CELLS = 2**15
"""They are hashed, so a site may have any shape. One more holds the whole site's traffic."""
FLOW = np.dtype(
    [
        ("key", "i8"),
        ("passes", "f8"),  # The other fields are sums over these.
        ("velocity", "f8", 2),
        ("moments", "f8", 3),  # Of the velocity: xx, xy and yy.
        ("entries", "f8"),
        ("exits", "f8"),
    ]
)
_NEIGHBOUR = 0.08


@inlined
def cell_of(x: float, y: float) -> tuple[int, int]:
    """Its row and its key."""
    column, row = math.floor(x / CELL_M), math.floor(y / CELL_M)
    return (column * 181 + row) % CELLS, (column << 32) + row


@inlined
def flow_at(cells: Records, x: float, y: float, out: Record) -> None:
    """Fills `out` with the sums of that spot, and a little of those around it."""
    out.passes = out.entries = out.exits = out.velocity[0] = out.velocity[1] = 0.0
    out.moments[0] = out.moments[1] = out.moments[2] = 0.0
    for east in range(-1, 2):
        for north in range(-1, 2):
            row, key = cell_of(x + east * CELL_M, y + north * CELL_M)
            cell, weight = cells[row], _NEIGHBOUR if east or north else 1.0
            if cell.key == key:
                out.passes += weight * cell.passes
                # Where exactly a track begins or ends is vague.
                out.entries += cell.entries
                out.exits += cell.exits
                for axis in range(2):
                    out.velocity[axis] += weight * cell.velocity[axis]
                for part in range(3):
                    out.moments[part] += weight * cell.moments[part]
