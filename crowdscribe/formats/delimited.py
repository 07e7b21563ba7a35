"""Splits a TSV or CSV file into rows of cells."""

import csv
import io
import math
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from crowdscribe.errors import InputError

MAX_BYTES = 500_000_000
MAX_LINES = 2_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

NumberedRow = tuple[int, list[str]]  # the line on which the row starts, counted from 1


def read_lines(path: Path, name: str) -> list[str]:
    """The file's lines with their endings. The path may be a pipe."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: is over the limit of {MAX_BYTES // 10**6} MB")
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise InputError(f"{name}: is over the limit of {MAX_LINES:,} rows")
    # Spam is text too, however messy, and bytes that are valid UTF-8 were not meant as cp1252.
    matches = charset_normalizer.from_bytes(
        data, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{name}: is not text that can be read; save it as TSV or CSV in UTF-8")
    # Unlike str.splitlines, this leaves form feeds and Unicode's line separators in their cells.
    return list(io.TextIOWrapper(io.BytesIO(data), match.encoding, newline=""))


def csv_rows(lines: list[str], start: int, separator: str, name: str) -> Iterator[NumberedRow]:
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


def tsv_rows(lines: list[str], start: int, width: int) -> Iterator[NumberedRow]:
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
