"""The viewer node's pictures."""

from collections.abc import Collection, Mapping

from reid_ros.cameras.decoding import CorruptImageError, decode_image
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.message_fields import Message
from reid_ros.drawing.annotation import annotated
from reid_ros.drawing.held_images import HeldImages
from reid_ros.drawing.image_boxes import ImageBoxes
from reid_ros.drawing.mosaic import Mosaic
from reid_ros.ros.builder import header_message, jpeg_message
from reid_ros.ros.outlets import Outlets

MOSAIC = "annotated/compressed"


class PictureView:
    """`known` are the cameras of the cameras file, whose ignore polygons are drawn."""

    def __init__(self, outlets: Outlets, known: Mapping[str, CameraGeometry]) -> None:
        self._outlets = outlets
        self._known = known
        self._mosaic = Mosaic()
        self._held: dict[str, HeldImages] = {}
        self._due: dict[str, ImageBoxes] = {}
        self._live: Collection[str] | None = None

    def watch(self, cameras: Collection[str]) -> None:
        """From now on, these cameras only."""
        if self._held.keys() != set(cameras):
            self._live = None
        self._held = {camera: self._held.get(camera, HeldImages()) for camera in cameras}
        self._due = {camera: boxes for camera, boxes in self._due.items() if camera in cameras}

    def add_image(self, camera: str, stamp_ns: int, image: Message) -> None:
        self._held[camera].add(stamp_ns, image)

    def add_boxes(self, camera: str, boxes: ImageBoxes) -> None:
        if camera in self._held:
            self._due[camera] = boxes

    def publish(self, live: Collection[str], stamp_ns: int) -> None:
        """Each camera's newest image whose boxes are known, once."""
        changed, self._live = live != self._live, live
        for camera, boxes in list(self._due.items()):
            if (image := self._held[camera].take(boxes.stamp_ns)) is not None:
                self._draw(camera, image, self._due.pop(camera))
                changed = True
        if changed and self._held and self._outlets.wanted(MOSAIC):
            whole = self._mosaic.picture(sorted(self._held), live)
            self._outlets.publish(MOSAIC, jpeg_message(header_message(stamp_ns, ""), whole))

    def _draw(self, camera: str, image: Message, boxes: ImageBoxes) -> None:
        try:
            picture = decode_image(image)
        except CorruptImageError:
            return  # Perception warns of it.
        geometry = self._known.get(camera, CameraGeometry(0, 0))
        ignored = geometry.resized(picture.shape[1], picture.shape[0]).ignore
        if self._outlets.wanted(MOSAIC):
            self._mosaic.put(camera, picture, boxes.seen, ignored)
        if self._outlets.wanted(topic := f"{camera}/{MOSAIC}"):
            drawn = annotated(picture, boxes.seen, ignored)
            self._outlets.publish(topic, jpeg_message(image.header, drawn))
