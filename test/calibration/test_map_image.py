import io

import numpy as np
import pytest
from PIL import Image

from reid_ros.calibration.map_image import read_map
from reid_ros.errors import InputError


@pytest.mark.parametrize(
    ("name", "mode", "colour", "grey"),
    [("plan.png", "RGBA", (0, 0, 0, 0), 255), ("ortho.tif", "I;16", 0x4000, 64)],
)
def test_a_map_looks_as_it_does_in_a_viewer(tmp_path, name, mode, colour, grey):
    Image.new(mode, (40, 30), colour).save(tmp_path / name)
    shown = np.array(Image.open(io.BytesIO(read_map(tmp_path / name).jpeg)))
    assert shown.shape == (30, 40, 3)
    assert shown.mean() == pytest.approx(grey, abs=1)


def test_what_is_no_map_is_refused(tmp_path):
    (tmp_path / "plan.pdf").write_text("%PDF-1.4")
    Image.new("1", (10_001, 8)).save(tmp_path / "wide.png")
    for name, cause in (("plan.pdf", "not a JPEG"), ("wide.png", "Crop"), ("no.png", "No such")):
        with pytest.raises(InputError, match=cause):
            read_map(tmp_path / name)
