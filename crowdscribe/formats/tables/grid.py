"""What every kind of table file comes down to: a header, and rows of text under it."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from crowdscribe.errors import InputError

MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
MAX_ROW_CHARACTERS = 5_000_000
MAX_CELL_CHARACTERS = 100_000
ROWS_SEARCHED_FOR_HEADER = 50

# What JSON can say and a cell cannot. No text that we read holds a null character.
ABSENT = "\0absent"
NOT_TEXT = "\0not text"

NumberedRow = tuple[int, list[str]]  # the line on which the row starts, counted from 1


@dataclass(frozen=True, slots=True)
class Grid:
    header_row: int
    headings: list[str]
    rows: Iterable[NumberedRow]
    separator: str = ""  # none in a workbook or in JSON, whose cells cannot run together


@dataclass(frozen=True, slots=True)
class HeaderTest:
    """How a reader tells the header from a title above it."""

    recognise: Callable[[list[str]], Collection[str]]  # the wanted columns that these cells head
    required: Collection[str]

    def rank(self, cells: list[str]) -> tuple[bool, int, bool]:
        """Higher for a likelier header. The first part says whether it will do."""
        found = self.recognise(cells[:MAX_COLUMNS])
        several = sum(1 for cell in cells if cell.strip()) > 1
        return all(column in found for column in self.required), len(found), several


def check_size(name: str, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name}: is over the limit of {MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise InputError(f"{name}: is over the limit of {MAX_COLUMNS:,} columns")
    if max(cells, rows * columns) > MAX_CELLS:
        raise InputError(f"{name}: is over the limit of {MAX_CELLS:,} cells")


def row_too_long(place: str) -> InputError:
    return InputError(f"{place}: a row is over the limit of {MAX_ROW_CHARACTERS:,} characters")


def heading_key(heading: str) -> str:
    """The same for `Worker ID`, `worker_id` and `WorkerId`."""
    return re.sub(r"[\W_]", "", heading.casefold())


def shown(cell: str) -> str:
    """A cell as a one-line message quotes it."""
    return repr(cell if len(cell) <= 100 else cell[:100] + "…")
