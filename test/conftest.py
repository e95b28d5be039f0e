import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real scenes and crops, which are not part of the project."""
    folder = os.environ.get("REID_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("REID_DATA doesn't name the real data")
    return Path(folder).resolve()
