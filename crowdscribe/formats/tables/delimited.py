"""Splits a TSV or CSV file into rows of cells."""

import csv
from collections.abc import Iterator

from crowdscribe.errors import InputError
from crowdscribe.formats.tables.grid import (
    MAX_CELL_CHARACTERS,
    MAX_ROW_CHARACTERS,
    ROWS_SEARCHED_FOR_HEADER,
    Grid,
    HeaderTest,
    NumberedRow,
    row_too_long,
)

SEPARATORS = "\t,;|"

csv.field_size_limit(MAX_ROW_CHARACTERS)  # The module has one limit for the whole process.


def delimited_grid(lines: list[str], test: HeaderTest, name: str) -> Grid:
    """The rows under the first line that will do as a header, or else under the likeliest."""
    if len(longest := max(lines, key=len)) > MAX_ROW_CHARACTERS:
        raise row_too_long(f"{name}, row {lines.index(longest) + 1}")
    candidates = []
    for index, line in enumerate(lines[:ROWS_SEARCHED_FOR_HEADER]):
        for separator in SEPARATORS:
            head = line[:MAX_CELL_CHARACTERS]
            cells = next(csv.reader([head], delimiter=separator, skipinitialspace=True), [])
            candidates.append((test.rank(cells), index + 1, separator, cells))
        if any(rank[0] for rank, *_ in candidates):
            break
    rank, row, separator, cells = max(candidates, key=lambda candidate: candidate[0])
    if not rank[0] and _is_bare_list(candidates[0][3], test):
        row, separator, cells = 0, "\t", list(test.required)
    # Spreadsheets pad a header with empty cells. Text under those has spilled over.
    headings = cells[: 1 + max((i for i, cell in enumerate(cells) if cell.strip()), default=0)]
    if separator == "\t":
        return Grid(row, headings, _tsv_rows(lines, row, len(headings)), separator)
    return Grid(row, headings, _csv_rows(lines, row, separator, name), separator)


def _is_bare_list(cells: list[str], test: HeaderTest) -> bool:
    """Corpora such as CrowdSpeech list "id, tab, text" with no header. An id has a digit."""
    return (
        len(cells) == len(test.required)
        and not test.recognise(cells)
        and any(character.isdigit() for character in cells[0])
    )


def _csv_rows(lines: list[str], start: int, separator: str, name: str) -> Iterator[NumberedRow]:
    """The rows from lines[start] on, quoted as RFC 4180 has it."""
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        cause = (
            f"a cell is over {csv.field_size_limit():,} characters long, or its quote never closes"
            if "limit" in str(error)
            else "a quoted cell is not closed, or a quote inside it is not doubled"
        )
        raise InputError(f"{name}, row {number}: {cause}") from error


def _tsv_rows(lines: list[str], start: int, width: int) -> Iterator[NumberedRow]:
    """The rows from lines[start] on, in a table of `width` columns.

    Spreadsheets quote a TSV's cells and scripts often do not, so a quote that opens a cell may be
    one that somebody typed. It counts as quoting only if it closes well and takes in no other row.
    """
    index = start
    while index < len(lines):
        line = lines[index]
        quoted = _quoted_row(lines, index, width) if line[0] == '"' or '\t"' in line else None
        cells, line_count = quoted or (line.rstrip("\r\n").split("\t"), 1)
        yield index + 1, cells
        index += line_count


def _quoted_row(lines: list[str], index: int, width: int) -> tuple[list[str], int] | None:
    reader = csv.reader((lines[i] for i in range(index, len(lines))), "excel-tab", strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    if reader.line_num > 1 and any(cell.count("\t") >= width - 1 for cell in cells):
        taken_in = lines[index : index + reader.line_num]
        if all(line.count("\t") >= width - 1 for line in taken_in if line.strip()):
            return None
    return cells, reader.line_num
