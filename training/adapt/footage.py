"""Chooses the frames to learn from: clips, since tracks need frames in a row."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.decoding import CorruptImageError, decode_encoded, is_jpeg
from reid_ros.cameras.frame import Frame
from reid_ros.cameras.site import Site
from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.errors import InputError
from reid_ros.perception.panorama import looks_down
from reid_ros.recordings.excerpt import Excerpt
from reid_ros.recordings.sources import open_source
from training.adapt.settings import AdaptSettings
from training.data.records import codes

_MIN_S = 8.0
_CLIP_S = 9.0
_PERIOD_S = 0.2
_JPEG_QUALITY = 95


def sample_frames(settings: AdaptSettings) -> list[Frame]:
    """In the order of their arrival, each held as a JPEG."""
    arrivals = [(frame.camera, frame.arrival_ns) for frame in _frames(settings)]
    times_s = np.array([(ns - arrivals[0][1]) / 1e9 for _, ns in arrivals])
    chosen = chosen_frames(codes(camera for camera, _ in arrivals), times_s, settings)
    frames = (frame for frame, wanted in zip(_frames(settings), chosen, strict=True) if wanted)
    return list(_as_jpegs(frames))


def chosen_frames(cameras: Ints, times_s: Floats, settings: AdaptSettings) -> Bools:
    """Which frames lie in clips that are spread over the footage, at 5 Hz or so."""
    span_s = min(times_s.max(initial=0), settings.until_s or np.inf)
    if span_s < _MIN_S:
        raise InputError(
            f"{span_s:.1f} s of footage is too little to adapt to. Record half a minute or more."
        )
    chosen = np.zeros(len(times_s), bool)
    for camera in np.unique(cameras):
        rows = np.flatnonzero((cameras == camera) & (times_s <= span_s))
        period_s = np.median(np.diff(times_s[rows])) if len(rows) > 1 else _PERIOD_S
        chosen[rows[:: max(round(_PERIOD_S / max(period_s, 1e-3)), 1)]] = True
    kept_s = max(span_s * settings.images / chosen.sum(), _CLIP_S)
    if kept_s < span_s:
        clips = int(kept_s // _CLIP_S)
        chosen &= times_s % (span_s / clips) < kept_s / clips
    return chosen


def fingerprint(frames: Iterable[Frame]) -> str:
    """Of all that the detector's boxes depend on."""
    digest = hashlib.sha256()
    for frame in frames:
        assert frame.encoded is not None
        digest.update(frame.encoded())
        if looks_down(frame.geometry):
            digest.update(frame.geometry.rays(np.eye(2)).tobytes())
    return digest.hexdigest()[:16]


def _frames(settings: AdaptSettings) -> Iterator[Frame]:
    site = Site(read_cameras_file(settings.cameras))
    source = open_source(list(settings.sources), site, excerpt=Excerpt(rate_hz=settings.rate_hz))
    if not source.has_pictures:
        raise InputError("adapting needs pictures: a bag with images, videos or picture folders.")
    return (frame for frame in source.frames if isinstance(frame, Frame))


def _as_jpegs(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Hundreds of raw pictures would not fit in memory. Corrupt ones are left out."""
    for frame in frames:
        try:
            picture = frame.picture()
        except CorruptImageError:
            continue
        if not (frame.encoded and is_jpeg(jpeg := frame.encoded())):
            quality = cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY
            jpeg = cv2.imencode(".jpg", picture, quality)[1].tobytes()
        yield replace(frame, picture=partial(decode_encoded, jpeg), encoded=partial(bytes, jpeg))
