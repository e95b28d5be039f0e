"""The settings that the shipped bundle was fitted with."""

from pydantic import Field

from training.novem.pair_network import NetworkSettings
from training.settings import Settings
from training.shipped.schedule import Schedule


class ShippedSettings(Settings):
    vehicles: int = Field(default=4000, ge=40)
    """Simulated vehicles to learn from. A twentieth as many more calibrate the matcher."""
    twins: int = Field(default=1000, ge=20)
    """Simulated pairs of twins to learn from. A fifth as many more are scored."""
    folds: int = Field(default=4, ge=2, le=5)
    """Parts of the real vehicles. Each is scored by an embedding that was fitted to the others."""
    pretrained: bool = True
    """Start from MobileNetV3's ImageNet weights, and not from random ones."""
    body: Schedule = Schedule(steps=1400, learning_rate=0.002)
    matcher: Schedule = Schedule(steps=600, learning_rate=0.02)
    glass: Schedule = Schedule(steps=1200, learning_rate=0.001)
    fine: Schedule = Schedule(steps=800, learning_rate=0.003)
    baseline: NetworkSettings = NetworkSettings(epochs=10)
    baseline_px: int = Field(default=224, ge=32)
    """The size of the pictures that LF+NN reads."""
