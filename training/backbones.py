"""Networks as they are before training, with their published weights."""

from pydantic import Field

from reid_ros.errors import InputError
from reid_ros.models.bundle import ModelCard
from reid_ros.models.networks import embedding
from reid_ros.models.preprocessing import Preprocessing
from training.settings import Settings


class BackboneSettings(Settings):
    backbone: str
    """A timm model."""
    pretrained: bool = True
    """Start from its published weights, and not from random ones."""
    width: int = Field(default=224, ge=32)
    """Pictures are stretched to this many pixels across."""
    height: int = Field(default=224, ge=32)
    """And to this many from top to bottom."""

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing(width=self.width, height=self.height)


def new_embedding(backbone: str, pretrained: bool, normalize: bool = False) -> embedding.Network:
    try:
        return embedding.Network(backbone, normalize=normalize, pretrained=pretrained)
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"can't get the weights of {backbone}: {str(error).splitlines()[0].rstrip('.')}. "
            "Check the name and the connection."
        ) from None


def embedding_card(settings: BackboneSettings, normalize: bool = False) -> ModelCard:
    return ModelCard(
        architecture="embedding",
        options={"backbone": settings.backbone, "normalize": normalize},
        preprocessing=settings.preprocessing,
    )
