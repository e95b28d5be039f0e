import numpy as np

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.evaluation.box_matching import match_boxes
from reid_ros.evaluation.mistakes import worst_mistakes
from reid_ros.evaluation.tables import BoxRows


def boxes(*tracks):
    """Each track is a camera, an id, a place in the image, and its frames."""
    rows = [(100 * (f + 1), c, i, (50.0 * x, 0, 40, 40)) for c, i, x, fs in tracks for f in fs]
    return BoxRows(*map(np.array, zip(*rows, strict=True)), np.zeros(len(rows), bool))


def test_each_kind_of_error_is_found_with_its_length():
    six = range(6)
    labels = boxes(
        *(("a", 0, 0, six), ("b", 1, 0, six)),
        *(("a", 2, 1, range(5)), ("b", 2, 1, range(5))),
        *(("a", 3, 2, six), ("b", 4, 2, range(3))),
    )
    found = boxes(
        *(("a", 10, 0, six), ("b", 10, 0, six)),
        *(("a", 11, 1, range(5)), ("b", 12, 1, range(5))),
        *(("a", 13, 2, range(4)), ("a", 14, 2, (4, 5))),
        ("b", 15, 5, range(4)),
    )
    site = CamerasFile(cameras={name: {"width": 640, "height": 480} for name in "ab"})
    mistakes = [
        (m.kind, m.count, found.ids[m.found_rows].tolist(), labels.ids[m.label_rows].tolist())
        for m in worst_mistakes(match_boxes(labels, found, site), 3)
    ]
    assert mistakes == [
        ("false_merge", 6, [10, 10], []),
        ("duplicate", 5, [11, 12], []),
        ("id_switch", 2, [13, 14], []),
        ("ghost", 4, [15], []),
        ("missed", 3, [], [4]),
    ]
