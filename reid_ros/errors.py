"""The error that is the user's to fix."""

import re
from difflib import get_close_matches

from pydantic import ValidationError

# A stream's address may hold a password, before an @ or in its query. YAML may have split it up.
_ADDRESS = re.compile(r"://|@|\?\S*=")


class InputError(Exception):
    """Bad input. The message names the thing, the cause and the way out."""


def hide_address(text: str) -> str:
    """A user's own `text`, for a message, unless it may hold a password."""
    return "<an address>" if _ADDRESS.search(text) else text


def unknown_name(kind: str, name: str, known: list[str]) -> InputError:
    """An error for a name that isn't one of `known`, which suggests the nearest."""
    nearest = get_close_matches(name, known, n=1)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(known)}."
    return InputError(f"unknown {kind} '{hide_address(name)}'. {hint}")


def invalid(source: object, error: ValidationError) -> InputError:
    """The first of pydantic's complaints about `source`, as one plain line."""
    first = error.errors()[0]
    place = ".".join(hide_address(str(part)) for part in first["loc"])
    cause = first["msg"].removeprefix("Value error, ")
    plain = isinstance(first["input"], str | int | float) and first["type"] != "json_invalid"
    if plain and first["loc"][-1:] != ("url",):
        cause += f" (got {hide_address(repr(first['input']))})"
    return InputError(f"{source}: {place}: {cause}" if place else f"{source}: {cause}")
