"""A vehicle's colour, which is the same in every view of it."""

import colorsys

# 2^64 over the golden ratio. Each id turns the hue by the golden angle, so near ids lie far apart.
# Whole numbers keep that exact for large ids, where a float's fraction is gone.
_HUE_STEP = 0x9E3779B97F4A7C15
_TURN = 2**64
# Saturation and value. Hues come close again after 5, 8 and 13 ids, and 3 divides none of those.
_TONES = ((0.8, 1.0), (0.45, 1.0), (0.68, 0.82))


def vehicle_colour(vehicle_id: int) -> tuple[int, int, int]:
    """Red, green and blue from 0 to 255."""
    number = int(vehicle_id)
    hue = number * _HUE_STEP % _TURN / _TURN
    red, green, blue = colorsys.hsv_to_rgb(hue, *_TONES[number % len(_TONES)])
    return round(255 * red), round(255 * green), round(255 * blue)


def vehicle_hex(vehicle_id: int) -> str:
    """The same colour as CSS writes it, such as '#ff8826'."""
    return "#" + bytes(vehicle_colour(vehicle_id)).hex()
