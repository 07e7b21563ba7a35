"""Read numbers from a model file without trusting the sizes that it states."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from crowdscribe.errors import InputError


def require(condition: object, cause: str) -> None:
    if not condition:
        raise InputError(cause)


class Reader:
    def __init__(self, data: bytes, position: int = 0, byte_order: str = "<") -> None:
        self.data = data
        self.position = position
        self._little_endian = byte_order == "<"

    def array(self, dtype: DTypeLike, count: int) -> NDArray[Any]:
        stored = np.dtype(dtype).newbyteorder("<" if self._little_endian else ">")
        end = self.position + count * stored.itemsize
        require(count >= 0 and end <= len(self.data), "the file is cut short or damaged")
        values = np.frombuffer(self.data, stored, count, self.position)
        self.position = end
        return values.astype(dtype)

    def integers(self, count: int) -> list[int]:
        return [int(value) for value in self.array(np.int32, count)]

    def raw(self, count: int) -> bytes:
        return self.array(np.uint8, count).tobytes()

    def finish(self) -> None:
        require(self.position == len(self.data), "the file is longer than its header says")


def int32_bytes(*values: int) -> bytes:
    return np.array(values, "<i4").tobytes()
