"""The one place that imports OpenVINO, which would otherwise send telemetry."""

import sys

# OpenVINO and NNCF both fall back to a silent stub when this import fails.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402

__all__ = ["openvino"]
