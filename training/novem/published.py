"""The figures that Thornton and Dey report, on their own data set."""

from training.tables import Rows

ACCURACY: Rows = {
    name: dict(zip(("ROC AUC", "AP", "best F1"), figures, strict=True))
    for name, figures in {
        "LF+NN": (0.994, 0.980, 0.947),
        "HLVF+RF": (0.949, 0.917, 0.849),
        "LF+RF": (0.969, 0.906, 0.864),
    }.items()
}
THRESHOLDS: Rows = {
    f"LF+NN at {threshold}": dict(zip(("precision", "recall", "F1"), figures, strict=True))
    for threshold, figures in {
        0.5: (0.938, 0.953, 0.945),
        0.6: (0.950, 0.939, 0.944),
        0.7: (0.957, 0.924, 0.940),
        0.8: (0.965, 0.896, 0.929),
        0.9: (0.979, 0.834, 0.901),
    }.items()
}
