"""The error that is the user's to fix."""

from difflib import get_close_matches

from pydantic import ValidationError


class InputError(Exception):
    """Bad input. The message names the thing, the cause and the way out."""


def unknown_name(kind: str, name: str, known: list[str]) -> InputError:
    """An error for a name that isn't one of `known`, which suggests the nearest."""
    nearest = get_close_matches(name, known, n=1)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(known)}."
    return InputError(f"unknown {kind} '{name}'. {hint}")


def invalid(source: object, error: ValidationError) -> InputError:
    """The first of pydantic's complaints about `source`, as one plain line."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    cause = first["msg"].removeprefix("Value error, ")
    if isinstance(first["input"], str | int | float) and first["type"] != "json_invalid":
        cause += f" (got {first['input']!r})"
    return InputError(f"{source}: {place}: {cause}" if place else f"{source}: {cause}")
