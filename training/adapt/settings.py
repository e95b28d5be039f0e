"""The settings of `reid adapt`."""

from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt

from training.settings import Settings
from training.shipped.schedule import Schedule


class AdaptSettings(Settings):
    sources: tuple[Path, ...]
    cameras: Path | None = None
    rate_hz: PositiveFloat | None = None
    """Of picture folders."""
    until_s: PositiveFloat | None = None
    """Only this many seconds from the start are used."""
    export: bool = False
    images: int = Field(default=360, ge=30)
    """About how many the large detector labels, of all cameras together."""
    pixels: int | None = Field(default=None, ge=320 * 180, le=1920 * 1080)
    """Of the detector's input, if not the default one's. More finds smaller vehicles."""
    steps: PositiveInt = 300
    """Of the detector. The other networks learn for a share of that."""

    @property
    def simulated(self) -> int:
        """How many vehicles are drawn, to learn from besides the site's own."""
        return min(max(self.steps // 2, 40), 2000)

    @property
    def detector(self) -> Schedule:
        return Schedule(steps=self.steps, learning_rate=0.0004)

    @property
    def embedding(self) -> Schedule:
        return Schedule(steps=max(self.steps // 2, 20), learning_rate=0.002)
