"""What a node says of itself or of one camera, and the rates that it rests on."""

from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from reid_ros.stage_times import StageTimes
from reid_ros.troubles import Level, Trouble

STAGE = "ms_per_image."
_SAMPLES = 6


@dataclass
class Status:
    """A problem names its cause and the way out. An error means that nothing comes of it."""

    camera: str = ""
    """Empty for the node itself."""
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    values: dict[str, object] = field(default_factory=dict)

    def add(self, trouble: Trouble) -> None:
        self._texts()[trouble.level].append(trouble.text)

    def troubles(self) -> list[Trouble]:
        levels = self._texts().items()
        return [Trouble(text, self.camera, level) for level, texts in levels for text in texts]

    def _texts(self) -> dict[Level, list[str]]:
        return {Level.ERROR: self.errors, Level.WARNING: self.warnings, Level.NOTE: self.notes}


class Trend:
    """Turns running totals into rates over the last few calls."""

    def __init__(self, now_s: float) -> None:
        self._samples = deque[tuple[float, dict[str, int]]]([(now_s, {})], _SAMPLES)

    def per_second(self, totals: Mapping[str, int], now_s: float) -> defaultdict[str, float]:
        self._samples.append((now_s, latest := dict(totals)))
        then_s, then = self._samples[0]
        span_s = max(now_s - then_s, 0.1)
        return defaultdict(float, {k: (n - then.get(k, 0)) / span_s for k, n in latest.items()})


def flow(rates: Mapping[str, float]) -> dict[str, object]:
    """From the rates of `reports`, and of the sum of their `delay_ns`."""
    delay_ms = round(rates["delay_ns"] / rates["reports"] / 1e6) if rates["reports"] else ""
    return {"rate_hz": round(rates["reports"], 1), "delay_ms": delay_ms}


def stage_values(times: StageTimes, images: int) -> dict[str, object]:
    """The mean since the node was configured."""
    seconds = dict(times.seconds) if images else {}
    return {STAGE + name: round(1e3 * s / images, 2) for name, s in seconds.items()}
