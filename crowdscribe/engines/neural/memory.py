"""Keeping a worker's memory near to what it uses."""

import ctypes
import mmap
from pathlib import Path

_SLACK = 300_000_000  # bytes. Pages that are given back cost time to get again.
_STATISTICS = Path("/proc/self/statm")

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # Only glibc has it, or needs it.
_least = 0  # that has been resident since the last release


def release_free_memory() -> None:
    """malloc keeps the holes that tensors of many sizes leave, which come to gigabytes."""
    global _least
    if _trim and _STATISTICS.exists():
        _least = min(_least, _resident())
        if _resident() > _least + _SLACK:
            _trim(0)
            _least = _resident()


def _resident() -> int:
    return int(_STATISTICS.read_text().split()[1]) * mmap.PAGESIZE
