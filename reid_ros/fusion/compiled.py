"""Compiles fusion's loops with Numba, and keeps the result for the next start."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from numba import njit

_PACKAGE = Path(__file__).parent
_SOURCES = (*sorted(_PACKAGE.rglob("*.py")), _PACKAGE.with_name("labels.py"))
_DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:8]
# Callers hand in every array, so the loops need no reference counts, which would halve their speed.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    # Numba notices a change to the function's own file, but not to a constant that it imports.
    function.__qualname__ += f"_{_DIGEST}"
    try:
        return cast(Function, njit(function, cache=True, **_OPTIONS))
    except RuntimeError:  # There is no folder to write to.
        return cast(Function, njit(function, **_OPTIONS))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that only compiled ones call."""
    return cast(Function, njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))
