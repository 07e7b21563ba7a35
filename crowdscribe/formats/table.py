"""The one reader of tables: finds the header, and gives the wanted columns as text."""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from crowdscribe.errors import InputError
from crowdscribe.formats.delimited import NumberedRow, csv_rows, read_lines, tsv_rows
from crowdscribe.formats.tsv import without_formula_guard

MAX_CELL_CHARACTERS = 100_000
_LINES_SEARCHED_FOR_HEADER = 50
_SEPARATORS = "\t,;|"

Value = TypeVar("Value")
Headings = Mapping[str, Sequence[str]]  # each column's name, and other headings that it may have


@dataclass(frozen=True, slots=True)
class Table:
    """The wanted columns that a file has, as stripped text."""

    name: str
    separator: str
    row_numbers: list[int]
    columns: dict[str, list[str]]

    def error(self, index: int, cause: str) -> InputError:
        return InputError(f"{self.name}, row {self.row_numbers[index]}: {cause}")

    def names(self, column: str) -> list[str]:
        """A column of identifiers, none of them empty."""
        cells = self.columns[column]
        if "" in cells:
            raise self.error(cells.index(""), f"the {column} is empty")
        composed = {cell: unicodedata.normalize("NFC", cell) for cell in set(cells)}
        return [composed[cell] for cell in cells]

    def values(self, column: str, parse: Callable[[str], Value]) -> list[Value | None]:
        """An optional column. `parse` raises ValueError with what is wrong with the cell."""
        cells = self.columns.get(column)
        if cells is None:
            return [None] * len(self.row_numbers)
        parsed: dict[str, Value | None] = {}
        for cell in dict.fromkeys(cells):
            try:
                parsed[cell] = parse(cell) if cell else None
            except ValueError as error:
                raise self.error(cells.index(cell), f"{column} {shown(cell)} {error}") from error
        return [parsed[cell] for cell in cells]


@dataclass(frozen=True, slots=True)
class _Header:
    first_row: int  # the index of the line after it
    separator: str
    cells: list[str]
    positions: dict[str, int]

    @property
    def width(self) -> int:
        # Spreadsheets pad a header with empty cells. Text under those has spilled over.
        return 1 + max(i for i, cell in enumerate(self.cells) if cell.strip())


def read_table(
    path: Path, headings: Headings, required: Sequence[str], name: str | None = None
) -> Table:
    """Reads a TSV or CSV file. Messages call it `name`, or else by its path."""
    name = name or str(path)
    lines = read_lines(path, name)
    if not any(line.strip("\ufeff \t\r\n") for line in lines):
        raise InputError(f"{name}: is empty")
    lines[0] = lines[0].removeprefix("\ufeff")
    header = _find_header(lines, headings, required, name)
    needed = 1 + max(header.positions[column] for column in required)
    if header.separator == "\t":
        rows = tsv_rows(lines, header.first_row, header.width)
    else:
        rows = csv_rows(lines, header.first_row, header.separator, name)
    table = Table(name, header.separator, [], {column: [] for column in header.positions})
    _fill(table, rows, header, needed)
    if not table.row_numbers:
        raise InputError(f"{name}: has a header but no rows")
    return table


def shown(cell: str) -> str:
    """A cell as a one-line message quotes it."""
    return repr(cell if len(cell) <= 100 else cell[:100] + "…")


def _find_header(
    lines: list[str], headings: Headings, required: Sequence[str], name: str
) -> _Header:
    candidates = []
    for index, line in enumerate(lines[:_LINES_SEARCHED_FOR_HEADER]):
        for separator in _SEPARATORS:
            head = line[:MAX_CELL_CHARACTERS]
            cells = next(csv.reader([head], delimiter=separator, skipinitialspace=True), [])
            header = _Header(index + 1, separator, cells, _positions(cells, headings))
            if all(column in header.positions for column in required):
                _refuse_repeated_headings(header, name)
                return header
            candidates.append(header)
    if _is_bare_list(candidates[0].cells, headings, required):
        return _Header(0, "\t", list(required), {column: i for i, column in enumerate(required)})
    nearest = max(candidates, key=lambda header: len(header.positions))
    missing = " or ".join(repr(column) for column in required if column not in nearest.positions)
    raise InputError(
        f"{name}, row {nearest.first_row}: no column is headed {missing};"
        f" the header reads {shown(lines[nearest.first_row - 1].strip())}"
    )


def _is_bare_list(cells: list[str], headings: Headings, required: Collection[str]) -> bool:
    """Corpora such as CrowdSpeech list "id, tab, text" with no header. An id has a digit."""
    return (
        len(cells) == len(required)
        and not _positions(cells, headings)
        and any(character.isdigit() for character in cells[0])
    )


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _positions(cells: list[str], headings: Headings) -> dict[str, int]:
    keys = [_key(cell) for cell in cells]
    positions = {}
    for column, others in headings.items():
        if found := [key for key in map(_key, [column, *others]) if key in keys]:
            positions[column] = keys.index(found[0])
    return positions


def _refuse_repeated_headings(header: _Header, name: str) -> None:
    keys = [_key(cell) for cell in header.cells]
    for column, position in header.positions.items():
        if keys.count(keys[position]) > 1:
            raise InputError(f"{name}, row {header.first_row}: two columns are headed {column!r}")


def _fill(table: Table, rows: Iterable[NumberedRow], header: _Header, needed: int) -> None:
    width = header.width
    wanted = [(table.columns[column], position) for column, position in header.positions.items()]
    for number, cells in rows:
        if not any(map(str.strip, cells)):
            continue
        if cells[1:] == header.cells[1:] and _key(cells[0]) == _key(header.cells[0]):
            continue  # files joined end to end repeat their header
        table.row_numbers.append(number)
        if len(cells) != width:
            if cause := _misfit(cells, width, needed, header.separator):
                raise table.error(-1, cause)
            cells += [""] * (width - len(cells))
        for column, position in wanted:
            cell = cells[position].strip()
            if len(cell) > MAX_CELL_CHARACTERS:
                raise table.error(
                    -1, f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters"
                )
            if "\r" in cell:
                cell = re.sub(r"\r\n?", "\n", cell)
            column.append(without_formula_guard(cell))


def _misfit(cells: list[str], width: int, needed: int, separator: str) -> str | None:
    counts = f"the header has {width} cells and this row {len(cells)}"
    if any(map(str.strip, cells[width:])):
        return f"{counts}; put quotes around a cell that holds {separator!r}"
    # Editors trim the tab before an empty last cell. Words, though, are the rest of a broken row.
    trimmed = separator == "\t" and " " not in cells[-1].strip()
    if len(cells) < (needed - 1 if trimmed else needed):
        return f"{counts}; put quotes around a cell that holds a line break"
    return None
