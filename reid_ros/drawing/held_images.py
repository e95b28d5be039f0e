"""A camera's latest images, held undecoded until the list says what was in them."""

from collections import deque

from reid_ros.cameras.message_fields import Message

_MAX_BYTES = 128 * 2**20
_MAX_COUNT = 300
# An image without a stamp goes by its arrival, which differs a little from node to node.
_SAME_NS = 10_000_000


class HeldImages:
    def __init__(self) -> None:
        self._images: deque[tuple[int, Message]] = deque()
        self._bytes = 0

    def add(self, stamp_ns: int, image: Message) -> None:
        self._images.append((stamp_ns, image))
        self._bytes += len(image.data)
        while len(self._images) > _MAX_COUNT or (self._bytes > _MAX_BYTES and self._images):
            self._pop()

    def take(self, stamp_ns: int) -> Message | None:
        """The image of that stamp, if it is held. All that came before it are dropped."""
        gaps = [abs(held_ns - stamp_ns) for held_ns, _ in self._images]
        if not gaps or min(gaps) > _SAME_NS:
            return None
        return [self._pop() for _ in range(gaps.index(min(gaps)) + 1)][-1]

    def _pop(self) -> Message:
        _, image = self._images.popleft()
        self._bytes -= len(image.data)
        return image
