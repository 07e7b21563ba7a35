"""Reads the sheet of an XLSX workbook that holds the table."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from functools import cached_property
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from crowdscribe.errors import InputError
from crowdscribe.formats.archive import Archive
from crowdscribe.formats.tables.grid import (
    MAX_COLUMNS,
    MAX_ROW_CHARACTERS,
    ROWS_SEARCHED_FOR_HEADER,
    Grid,
    HeaderTest,
    NumberedRow,
    check_size,
    row_too_long,
    shown,
)
from crowdscribe.formats.tables.json_records import json_cell

MAX_UNPACKED_BYTES = 250_000_000
# openpyxl streams these parts, and holds each of the others in memory as a tree.
_STREAMED = re.compile(r"(?i)xl/(worksheets/[^/]+|sharedStrings)\.xml")
_END_OF_ROW_OR_STRING = re.compile(rb"row>|si>|<row")
_MAX_OTHER_PART_BYTES = 10_000_000
# Strict Open XML has the same cells under other namespaces, which openpyxl does not know.
_STRICT = re.compile(rb"""((?:xmlns(?::\w+)?|Type)=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_TRANSITIONAL = rb"\1http://schemas.openxmlformats.org/\2/2006/"


def workbook_grid(data: bytes, test: HeaderTest, name: str) -> Grid:
    """Of the visible sheets, the one that has the most of the wanted columns."""
    book = _Workbook(data, name)
    found = []
    for title in book.titles:
        top = list(islice(book.rows(title), ROWS_SEARCHED_FOR_HEADER))
        ranked = [(test.rank(cells), title, number, cells) for number, cells in top]
        fitting = [row for row in ranked if row[0][0]]
        found += fitting[:1] or sorted(ranked, key=lambda row: row[0], reverse=True)[:1]
    if not found:
        raise InputError(f"{name}: is empty")
    rank, title, number, headings = max(found, key=lambda row: row[0])
    if rank[0] and len(rivals := [shown(row[1]) for row in found if row[0] == rank]) > 1:
        both = f"the sheets {rivals[0]} and {rivals[1]} both hold such a table"
        raise InputError(f"{name}: {both}; hide or delete all but one")
    return Grid(number, headings, (row for row in book.rows(title) if row[0] > number))


class _Workbook:
    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        self._file = _within_limits(data, name)
        with self._refusing_damage():
            self._as_typed = self._load(computed=False)
            sheets = self._as_typed.worksheets
            self.titles = [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]

    def rows(self, title: str) -> Iterator[NumberedRow]:
        """Those that are not empty."""
        computed, seen = None, 0
        with self._refusing_damage():
            for number, cells in _cells(self._as_typed[title]):
                seen += len(cells)
                check_size(self._name, number, cells=seen)
                shown_cells = cells
                if any(cell.data_type == "f" for cell in cells):
                    computed = computed or _cells(self._computed[title])
                    results = next(row for at, row in computed if at == number)
                    shown_cells = list(map(_result_or_typing, cells, results))
                if any(texts := list(map(_text, shown_cells))):
                    yield number, texts

    @cached_property
    def _computed(self) -> Any:
        return self._load(computed=True)

    def _load(self, *, computed: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # about styles and features that we skip
            return openpyxl.load_workbook(
                self._file, read_only=True, data_only=computed, keep_links=False
            )

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception:  # openpyxl lets through whatever its parsers raise
            raise InputError(f"{self._name}: is damaged, or is not an XLSX workbook") from None


def _within_limits(data: bytes, name: str) -> io.BytesIO:
    """The same XML in a ZIP of our own making, since openpyxl trusts the sizes that one states."""
    archive = Archive(io.BytesIO(data), name, MAX_UNPACKED_BYTES)
    repacked, strict = io.BytesIO(), _is_strict(archive)
    with zipfile.ZipFile(repacked, "w") as copy:
        for path, member in {member.filename: member for member in archive.members}.items():
            if _STREAMED.fullmatch(path) or 0 < member.file_size <= _MAX_OTHER_PART_BYTES:
                start = repacked.tell()
                with copy.open(path or "unnamed", "w") as target:
                    if strict:
                        target.write(_STRICT.sub(_TRANSITIONAL, _content(archive, member)))
                    else:
                        archive.copy(member, target)
                if _STREAMED.fullmatch(path):
                    _refuse_long_rows(repacked, start, name)
    return repacked


def _is_strict(archive: Archive) -> bool:
    telling = (m for m in archive.members if m.filename in ("_rels/.rels", "xl/workbook.xml"))
    return any(_STRICT.search(_content(archive, member)) for member in telling)


def _content(archive: Archive, member: zipfile.ZipInfo) -> bytes:
    archive.copy(member, content := io.BytesIO())
    return content.getvalue()


def _refuse_long_rows(file: io.BytesIO, start: int, name: str) -> None:
    """openpyxl holds a whole row in memory, at hundreds of bytes a cell."""
    with file.getbuffer() as xml:
        for at in range(start, len(xml) - MAX_ROW_CHARACTERS, MAX_ROW_CHARACTERS):
            if not _END_OF_ROW_OR_STRING.search(xml, at, at + MAX_ROW_CHARACTERS):
                raise row_too_long(name)


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    return enumerate((row[: MAX_COLUMNS + 1] for row in sheet.iter_rows()), 1)


def _result_or_typing(typed: Any, result: Any) -> Any:
    """An answer that starts with = passes for a formula, and then has no result or an error."""
    failed = result.data_type == "e" or (result.value is None and result.data_type != "str")
    return typed if failed and isinstance(typed.value, str) else result


def _text(cell: Any) -> str:
    """A cell as the spreadsheet shows it, where that matters."""
    value = cell.value
    if isinstance(value, str):
        return json_cell(unescape(value) if "_x" in value else value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    if isinstance(value, bool) or not isinstance(value, int | float):
        return json_cell(value)
    if "%" in cell.number_format:
        return f"{value * 100:.15g}%"
    digits = str(value) if isinstance(value, int) else f"{value:.15g}"
    return digits.zfill(len(cell.number_format)) if set(cell.number_format) == {"0"} else digits
