"""When something last happened, in any of the web processes that one command has forked."""

import ctypes
import mmap
import time


class SharedMoment:
    """Make it at import, which comes before the fork. It needs no disk."""

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, ctypes.sizeof(ctypes.c_double))
        self._at = ctypes.c_double.from_buffer(self._memory)

    def note(self) -> None:
        self._at.value = time.time()

    @property
    def timestamp(self) -> float:
        """0 if it has never happened."""
        return self._at.value

    def is_within(self, seconds: float) -> bool:
        return time.time() - self.timestamp < seconds
