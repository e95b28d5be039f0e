"""Gives a long-running process's freed memory back to the system."""

import ctypes

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None)


def release_freed_memory() -> None:
    """glibc keeps what lies between blocks in use, so each burst of pictures would stay resident.

    A fixed mmap threshold would do as well, but has every picture's pages zeroed anew.
    """
    if _TRIM:
        _TRIM(ctypes.c_size_t(0))
