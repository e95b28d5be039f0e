"""The one place that imports OpenVINO and NNCF, which would otherwise send telemetry."""

import sys
from typing import Any

# Both fall back to a silent stub when this import fails.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402

__all__ = ["import_nncf", "openvino"]


def import_nncf() -> Any:
    """NNCF takes seconds to import, and only a conversion needs it."""
    import nncf

    return nncf
