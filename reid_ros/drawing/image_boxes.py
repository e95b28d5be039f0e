"""Sorts the merged list's detections back into the images that they came from."""

from dataclasses import dataclass

from reid_ros.fusion.moment import Moment, Observations


@dataclass(frozen=True)
class ImageBoxes:
    stamp_ns: int
    seen: Observations


class BoxSorter:
    """The list doesn't mention an image without vehicles, so reports tell of those."""

    def __init__(self) -> None:
        self._reported: dict[str, int] = {}
        self._overdue: dict[str, int] = {}
        self._listed: dict[str, int] = {}

    def note_report(self, camera: str, stamp_ns: int) -> None:
        if self._listed.get(camera) != stamp_ns:
            self._reported[camera] = stamp_ns

    def sort(self, moment: Moment) -> dict[str, ImageBoxes]:
        """By camera. An image counts as empty once a second list has passed it over."""
        images = {}
        for index, camera in enumerate(moment.cameras):
            seen = moment.observations[moment.observations.cameras == index]
            if len(seen):
                images[camera] = ImageBoxes(int(seen.stamps_ns[0]), seen)
            elif camera in self._overdue:
                images[camera] = ImageBoxes(self._overdue[camera], seen)
        self._listed = {camera: image.stamp_ns for camera, image in images.items()}
        self._overdue = dict(self._reported.items() - self._listed.items())
        self._reported = {}
        return images
