"""Long lists, cut to the size that one query or one job takes."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


ROWS_PER_QUERY = 500


def in_groups(items: Sequence[Item], size: int = ROWS_PER_QUERY) -> Iterator[list[Item]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))
