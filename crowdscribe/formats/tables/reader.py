"""The one reader of tables: finds the header, and gives the wanted columns as text."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from crowdscribe.errors import InputError
from crowdscribe.formats.tables import columns, marketplaces
from crowdscribe.formats.tables.columns import Chosen, Family, Headings, UnclearColumns
from crowdscribe.formats.tables.delimited import delimited_grid
from crowdscribe.formats.tables.encodings import text_lines
from crowdscribe.formats.tables.grid import (
    ABSENT,
    MAX_BYTES,
    MAX_CELL_CHARACTERS,
    Grid,
    HeaderTest,
    NumberedRow,
    check_size,
    heading_key,
    shown,
)
from crowdscribe.formats.tables.json_records import is_json, json_grid
from crowdscribe.formats.tables.writer import without_formula_guard

__all__ = ["MAX_CELL_CHARACTERS", "HeaderError", "Headings", "Table", "read_table", "shown"]

Value = TypeVar("Value")


class HeaderError(InputError):
    """A refusal that choosing among the file's `headings` may mend."""

    def __init__(self, message: str, headings: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.headings = list(headings)


@dataclass(frozen=True, slots=True)
class Table:
    """The wanted columns that a file has, as stripped text. A row of many clips is spread out."""

    name: str
    separator: str
    headings: list[str]
    sources: dict[str, Family]
    row_numbers: list[int]
    columns: dict[str, list[str]]

    def error(self, index: int, cause: str) -> InputError:
        return HeaderError(f"{self.name}, row {self.row_numbers[index]}: {cause}", self.headings)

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


def read_table(
    path: Path,
    headings: Headings,
    required: Sequence[str],
    name: str | None = None,
    chosen: Chosen | None = None,
    language: str = "en",
    longest_cell: int = MAX_CELL_CHARACTERS,
    may_be_empty: bool = False,
) -> Table:
    """Reads TSV, CSV, XLSX or JSON Lines. Messages call the file `name`, or else by its path.

    `language` says which code page the file may be in, if it is not Unicode.
    """
    name, chosen = name or str(path), chosen or {}
    test = HeaderTest(lambda cells: _recognised(cells, headings, chosen), required)
    grid = marketplaces.with_plain_answers(_open(path, test, name, language), name)
    check_size(name, columns=len(grid.headings))
    try:
        sources = _sources(grid, headings, required, chosen)
        numbers = columns.numbers_in_a_row(sources, required)
    except UnclearColumns as error:
        raise HeaderError(f"{name}, row {grid.header_row}: {error}", grid.headings) from None
    table = Table(name, grid.separator, grid.headings, sources, [], {c: [] for c in sources})
    _fill(table, grid, numbers, required)
    _drop_total(table, required)
    if not (table.row_numbers or may_be_empty):
        raise InputError(f"{name}: has a header but no rows")
    for column in table.columns:
        _tidy(table, column, column in required, longest_cell)
    return table


def _open(path: Path, test: HeaderTest, name: str, language: str) -> Grid:
    """The content decides what kind of file it is. The path may be a pipe."""
    too_large = InputError(f"{name}: is over the limit of {MAX_BYTES // 10**6} MB")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        with path.open("rb") as file:
            data = b"".join(file.read(10**6) for _ in range(MAX_BYTES // 10**6 + 1))
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise too_large
    if data.startswith(b"PK\x03\x04"):
        from crowdscribe.formats.tables.workbook import workbook_grid  # openpyxl is slow to load

        return workbook_grid(data, test, name)
    lines = text_lines(data, name, language)
    return json_grid(lines, name) if is_json(lines) else delimited_grid(lines, test, name)


def _recognised(cells: list[str], headings: Headings, chosen: Chosen) -> set[str]:
    keys = set(map(heading_key, cells))
    found = marketplaces.offered_columns(cells) & headings.keys()
    found |= {c for c, others in headings.items() if keys & set(map(heading_key, [c, *others]))}
    return found | {c for c, heading in chosen.items() if heading and columns.named(cells, heading)}


def _sources(
    grid: Grid, headings: Headings, required: Sequence[str], chosen: Chosen
) -> dict[str, Family]:
    """A person's choice comes first, then a column's own name, then what marketplaces call it."""
    cells = grid.headings
    reads = f"the header reads {shown((grid.separator or ',').join(cells).strip())}"
    found: dict[str, Family] = {}
    # The transcript goes first: a marketplace's other columns are told apart by how they fit it.
    for column in sorted(headings, key="text".__ne__):
        if column in chosen:
            family = columns.named(cells, chosen[column]) if chosen[column] else None
            if chosen[column] and not family:
                raise UnclearColumns(f"no column is headed {shown(chosen[column])}; {reads}")
        else:
            family = (
                columns.headed(cells, [column])
                or marketplaces.guess_column(column, cells, found.get("text"))
                or columns.headed(cells, headings[column])
            )
            if family and any(family == columns.named(cells, h) for h in chosen.values() if h):
                family = None
        if family:
            found[column] = family
    if missing := [repr(column) for column in required if column not in found]:
        raise UnclearColumns(f"no column is headed {' or '.join(missing)}; {reads}")
    columns.refuse_repeated_headings(cells, found)
    return {column: found[column] for column in headings if column in found}


def _fill(table: Table, grid: Grid, numbers: Sequence[int | None], required: Sequence[str]) -> None:
    width = len(grid.headings)
    records = [_Record.of(table, number, required, width) for number in numbers]
    needed = 1 + max(position for record in records for position in record.required)
    for count, (number, cells) in enumerate(_data_rows(grid), 1):
        if len(cells) != width and (cause := _misfit(cells, width, needed, grid.separator)):
            raise InputError(f"{table.name}, row {number}: {cause}")
        cells += [""] * (width + 1 - len(cells))
        cells[width] = ""  # stands in for a number that a family lacks
        for record in records:
            # The last row of a batch often has fewer clips than the others.
            if len(records) == 1 or cells[record.required[0]].strip() not in ("", ABSENT):
                table.row_numbers.append(number)
                for column, position in record.wanted:
                    column.append(cells[position])
        check_size(table.name, len(table.row_numbers), cells=count * width)


@dataclass(frozen=True, slots=True)
class _Record:
    """Where in a row the cells of one clip are."""

    wanted: list[tuple[list[str], int]]
    required: list[int]

    @classmethod
    def of(cls, table: Table, number: int | None, required: Sequence[str], width: int) -> "_Record":
        at = {column: family.position(number, width) for column, family in table.sources.items()}
        wanted = [(table.columns[column], position) for column, position in at.items()]
        return cls(wanted, [at[column] for column in required])


def _data_rows(grid: Grid) -> Iterator[NumberedRow]:
    first, rest = heading_key(grid.headings[0]), grid.headings[1:]
    for number, cells in grid.rows:
        # Files joined end to end repeat their header.
        if any(map(str.strip, cells)) and not (
            cells[1 : len(rest) + 1] == rest and heading_key(cells[0]) == first
        ):
            yield number, cells


def _misfit(cells: list[str], width: int, needed: int, separator: str) -> str | None:
    if not separator:
        return None
    counts = f"the header has {width} cells and this row {len(cells)}"
    if any(map(str.strip, cells[width:])):
        return f"{counts}; put quotes around a cell that holds {separator!r}"
    # Editors trim the tab before an empty last cell. Words, though, are the rest of a broken row.
    trimmed = separator == "\t" and " " not in cells[-1].strip()
    if len(cells) < (needed - 1 if trimmed else needed):
        return f"{counts}; put quotes around a cell that holds a line break"
    return None


def _drop_total(table: Table, required: Sequence[str]) -> None:
    """People sum their columns in a last row."""
    last = "".join(cell.strip() for column in required for cell in table.columns[column][-1:])
    if last.casefold() in ("total", "total:", "sum"):
        table.row_numbers.pop()
        for cells in table.columns.values():
            cells.pop()


def _tidy(table: Table, column: str, required: bool, longest: int) -> None:
    cells = table.columns[column]
    for index, raw in enumerate(cells):
        cell = raw.strip()
        if len(cell) > longest:
            raise table.error(index, f"a cell is over the limit of {longest:,} characters")
        if "\0" in cell:
            if required or cell != ABSENT:
                cause = "is missing" if cell == ABSENT else "is not plain text or a number"
                raise table.error(index, f"{shown(table.sources[column].name)} {cause}")
            cell = ""
        if "\r" in cell:
            cell = re.sub(r"\r\n?", "\n", cell)
        cells[index] = without_formula_guard(cell)
