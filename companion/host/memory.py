"""Keeps the C library from holding on to memory that Makiba has freed."""

import ctypes
import platform

_M_ARENA_MAX, _ARENAS = -8, 2
"""glibc would give each of the many threads a heap of its own, and each heap keeps its largest need."""

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_heaps() -> None:
    """Call it before any thread is started."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, _ARENAS)


def give_back() -> None:
    """What teaching freed lies between blocks in use, where glibc leaves it."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
