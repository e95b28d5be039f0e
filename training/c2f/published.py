"""The figures that Katsaros et al. report on VehicleID. Match rates and accuracies are in %."""

from training.tables import Rows

_SUBSETS = [f"{size} Top-{rank}" for size in ("small", "medium", "large") for rank in (1, 5)]


def _rows(columns: list[str], figures: dict[str, tuple[float, ...]]) -> Rows:
    return {name: dict(zip(columns, row, strict=True)) for name, row in figures.items()}


_SOFTMAX = (72.26, 89.25, 68.57, 84.09, 65.11, 80.44)
_TRIPLET = (76.68, 94.52, 71.76, 90.97, 67.78, 87.45)

SOFTMAX = _rows(
    _SUBSETS,
    {
        "leave-one-out (Zhu et al.)": (66.10, 77.87, 67.39, 75.49, 63.07, 72.57),
        "leave-identities-out": _SOFTMAX,
    },
)
COARSE = _rows(
    _SUBSETS, {"margin 0.7": (75.93, 93.12, 71.03, 89.94, 66.92, 86.98), "margin 0.3": _TRIPLET}
)
VIEWPOINT = _rows(
    ["validation", "test"],
    {
        "1024-2": (77.06, 75.13),
        "1024-32-2": (97.58, 97.35),
        "1024-128-2": (97.91, 97.90),
        "1024-256-2": (98.24, 98.34),
        "1024-512-2": (98.24, 98.19),
    },
)
WINDSHIELD = _rows(["AP50", "AP75"], {"Faster R-CNN": (0.99, 0.97)})
WINDSHIELD_SET = _rows(
    ["identities", "pictures"], {"training": (7362, 74658), "validation": (691, 6462)}
)
FINE = _rows(
    ["Top-1", "Top-5"],
    {
        "margin 0.2, 20x7": (90.47, 95.61),
        "margin 0.5, 17x8": (90.91, 96.03),
        "margin 0.2, 35x4": (90.32, 95.57),
        "margin 0.5, 35x4": (90.87, 95.79),
    },
)
LAMBDA = 0.85
RERANKING = _rows(
    _SUBSETS,
    {
        "softmax": _SOFTMAX,
        "coarse": _TRIPLET,
        "C2F k=10": (79.63, 95.82, 76.06, 93.03, 70.44, 88.62),
        "C2F k=20": (79.51, 95.70, 75.64, 93.11, 71.57, 89.94),
        "C2F k=30": (79.87, 95.78, 75.82, 93.08, 71.77, 90.01),
        "C2F k=50": (80.28, 96.34, 76.09, 93.13, 72.23, 90.08),
    },
)
