"""What H.264 and H.265 packets in Annex B form say about themselves, without decoding them."""

import re
from contextlib import suppress

_START_CODE = re.compile(b"\0\0\1(?=..)", re.DOTALL)
_HEAD_BYTES = 512
_H264_SLICE, _H264_IDR, _H264_SEI, _H264_SPS = 1, 5, 6, 7
_RECOVERY_POINT = 6
_HEVC_KEYFRAMES, _HEVC_SLICES = range(16, 22), range(32)
_PROFILES_WITH_CHROMA_FORMAT = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}


def is_annex_b(data: bytes) -> bool:
    return data.startswith((b"\0\0\1", b"\0\0\0\1"))


def has_picture(codec: str, data: bytes) -> bool:
    slices = _HEVC_SLICES if codec == "hevc" else (_H264_SLICE, _H264_IDR)
    return any(_kind(codec, unit) in slices for unit in _heads(data))


def is_keyframe(codec: str, data: bytes) -> bool:
    """Whether decoding can start here. FFmpeg withholds H.264 until a gradual refresh is done."""
    if codec == "hevc":
        return any(_kind(codec, unit) in _HEVC_KEYFRAMES for unit in _heads(data))
    return any(
        _kind(codec, unit) in (_H264_IDR, _H264_SPS)
        or (_kind(codec, unit), unit[1]) == (_H264_SEI, _RECOVERY_POINT)
        for unit in _heads(data)
    )


class FrameNumbers:
    """Follows H.264's frame_num, since FFmpeg paints over a missing frame without a sign."""

    def __init__(self) -> None:
        self._bits = 0
        self._reference: int | None = None

    def skips(self, data: bytes) -> bool:
        """Whether a frame that others refer to is missing before this packet."""
        skipped = False
        with suppress(ValueError):  # A header that is cut short is the decoder's to refuse.
            for unit in _heads(data):
                kind = _kind("h264", unit)
                if kind == _H264_SPS:
                    self._bits = _frame_num_bits(_Bits(unit))
                elif kind in (_H264_SLICE, _H264_IDR) and self._bits:
                    header = _Bits(unit[:32])
                    header.skip_codes(3)
                    number, last = header.fixed(self._bits), self._reference
                    if kind == _H264_SLICE and last is not None:
                        skipped |= (number - last) % 2**self._bits > 1
                    if unit[0] >> 5:
                        self._reference = number
        return skipped


def _heads(data: bytes) -> list[bytes]:
    return [data[code.end() : code.end() + _HEAD_BYTES] for code in _START_CODE.finditer(data)]


def _kind(codec: str, unit: bytes) -> int:
    return unit[0] >> 1 & 63 if codec == "hevc" else unit[0] & 31


class _Bits:
    """Reads an H.264 unit's fields. Raises ValueError past its end."""

    def __init__(self, unit: bytes) -> None:
        self._bits = "".join(f"{byte:08b}" for byte in unit[1:].replace(b"\0\0\3", b"\0\0"))

    def fixed(self, count: int) -> int:
        field, self._bits = self._bits[:count], self._bits[count:]
        return int(field, 2)

    def code(self) -> int:
        """An Exp-Golomb code."""
        return self.fixed(2 * self._bits.index("1") + 1) - 1

    def skip_codes(self, count: int) -> None:
        for _ in range(count):
            self.code()


def _frame_num_bits(sps: _Bits) -> int:
    """By section 7.3.2.1.1 of H.264. 0 if the numbers say nothing, as where gaps are allowed."""
    profile = sps.fixed(24) >> 16
    sps.code()
    if profile in _PROFILES_WITH_CHROMA_FORMAT:
        full_chroma = sps.code() == 3
        if full_chroma and sps.fixed(1):
            return 0
        sps.skip_codes(2)
        if sps.fixed(2) & 1:
            for index in range(12 if full_chroma else 8):
                if sps.fixed(1):
                    _skip_scaling_list(sps, 16 if index < 6 else 64)
    bits, order_type = sps.code() + 4, sps.code()
    if order_type == 0:
        sps.code()
    elif order_type == 1:
        sps.fixed(1)
        sps.skip_codes(2)
        sps.skip_codes(sps.code())
    sps.code()
    gaps_allowed = sps.fixed(1)
    return 0 if gaps_allowed or bits > 16 else bits


def _skip_scaling_list(sps: _Bits, size: int) -> None:
    scale = 8
    for _ in range(size):
        code = sps.code()
        scale += (code + 1) // 2 if code % 2 else -code // 2
        if scale % 256 == 0:
            return
