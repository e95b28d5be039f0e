"""The settings of `reid train detector`."""

from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from training.settings import Settings
from training.shipped.schedule import Schedule

ClassName = Literal["car", "truck", "bus", "motorcycle", "pedestrian", "bicycle", "vehicle"]


class PictureSet(Settings):
    folder: Path = Path()
    """Within --data."""
    share: PositiveFloat = 1.0
    """How often it is drawn from, against the other sets."""
    names: tuple[str, ...] = ()
    """YOLO's classes in their order, where no file lists them."""
    classes: dict[str, ClassName] = Field(default={})
    """What the set's own class names mean, where that isn't plain."""
    own_labels: bool = True
    """Without them, the large detector's boxes are the only labels."""
    exclude: tuple[str, ...] = ()
    """Patterns of file names to leave out."""
    pictures: PositiveInt | None = None
    """At most this many are used."""
    near: bool = False
    """Its road users are large, so the large detector may look at fewer pixels."""
    aspect: PositiveFloat | None = None
    """The true width over height, if its pictures were stretched."""


class DetectorSettings(Settings):
    sets: tuple[PictureSet, ...] = Field(default=(PictureSet(),), min_length=1)
    """The data sets. By default, all of --data is one."""
    from_imagenet: bool = False
    """Starts afresh, and not from the detector of --models or the shipped one."""
    simulated: NonNegativeInt = 400
    """How many vehicles are rendered, to be pasted in beside about as many real ones.

    For each 50, a whole junction is rendered too.
    """
    schedule: Schedule = Schedule(steps=2000, learning_rate=0.0005)
    credit: str = ""
    """The data's authors and licences, for the model's card."""
