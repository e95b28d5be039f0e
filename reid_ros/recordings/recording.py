"""Which recording a run was made from, so that its pictures can be found again."""

import json
import math
from pathlib import Path

from pydantic import BaseModel, ValidationError

from reid_ros.atomic_file import atomic_file
from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.errors import invalid
from reid_ros.recordings.excerpt import Excerpt
from reid_ros.recordings.sources import Source, open_source

# Not in the summary, which the report carries to other people.
RECORDING = "recording.json"


class Recording(BaseModel):
    """The arguments of `reid replay` that decide which images there are, and their stamps."""

    sources: list[Path] = []
    cameras: Path | None = None
    topics: str = "*"
    starts_ns: dict[str, int] = {}
    since_s: float = 0.0
    until_s: float | None = None
    rate_hz: float | None = None

    @staticmethod
    def of_run(folder: Path) -> "Recording":
        """Without sources, if the run doesn't say."""
        try:
            return Recording.model_validate(json.loads((folder / RECORDING).read_bytes()))
        except ValidationError as error:
            raise invalid(folder / RECORDING, error) from None
        except (OSError, ValueError):
            return Recording()

    def write(self, folder: Path) -> None:
        fields = self.model_dump() | {
            "sources": [str(path.absolute()) for path in self.sources],
            "cameras": self.cameras and str(self.cameras.absolute()),
        }
        with atomic_file(folder / RECORDING) as draft:
            draft.write_text(json.dumps(fields, indent=2) + "\n")

    def open(self) -> Source:
        """For its pictures alone, which need no cameras file if that has gone."""
        cameras = self.cameras if self.cameras and self.cameras.is_file() else None
        excerpt = Excerpt(self.since_s, self.until_s or math.inf, self.rate_hz)
        site = Site(read_cameras_file(cameras), uncalibrated=True)
        return open_source(self.sources, site, None, excerpt, self.topics, self.starts_ns)
