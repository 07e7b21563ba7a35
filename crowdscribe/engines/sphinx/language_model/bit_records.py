"""Arrays of records whose fields are packed bit by bit, least significant first."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def packed_size(count: int, widths: Sequence[int]) -> int:
    """The bytes that `count` records take, with the 8 spare that let any field be read at once."""
    return (count * sum(widths) + 7) // 8 + 8


def unpack(data: memoryview, count: int, widths: Sequence[int]) -> list[NDArray[np.uint32]]:
    """Each field of every record. A field has at most 25 bits."""
    fields = []
    for index, width in enumerate(widths):
        field = np.empty(count, np.uint32)
        for phase in range(min(8, count)):
            words, shift = _every_eighth(data, phase, count, widths, index)
            field[phase::8] = words >> shift
        field &= (1 << width) - 1
        fields.append(field)
    return fields


def pack(fields: Sequence[NDArray[np.int64]], widths: Sequence[int]) -> bytearray:
    count = len(fields[0])
    data = bytearray(packed_size(count, widths))
    for index, field in enumerate(fields):
        for phase in range(min(8, count)):
            words, shift = _every_eighth(memoryview(data), phase, count, widths, index)
            words |= (field[phase::8] << shift).astype(np.uint32)
    return data


def _every_eighth(
    data: memoryview, phase: int, count: int, widths: Sequence[int], field: int
) -> tuple[NDArray[np.uint32], int]:
    """Eight records fill whole bytes, so a field of every eighth is a view with a fixed shift."""
    offset, shift = divmod(phase * sum(widths) + sum(widths[:field]), 8)
    return np.ndarray(len(range(phase, count, 8)), "<u4", data, offset, (sum(widths),)), shift
