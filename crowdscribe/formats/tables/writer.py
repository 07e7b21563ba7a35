"""Writes tables a line at a time, so that a download can stream."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal

_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def tsv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """TSV for programs, with every cell as it is. None is an empty cell."""
    return _lines(chain([header], rows), "excel-tab")


def spreadsheet_lines(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    dialect: Literal["excel-tab", "excel"] = "excel-tab",
) -> Iterator[str]:
    """TSV or CSV for people: text that a spreadsheet would run gets an apostrophe in front."""
    guarded = ([_with_formula_guard(cell) for cell in row] for row in chain([header], rows))
    lines = _lines(guarded, dialect)
    # Excel opens a CSV as UTF-8 only if it starts with a byte order mark.
    yield ("\ufeff" if dialect == "excel" else "") + next(lines)
    yield from lines


def json_line(record: Mapping[str, object]) -> str:
    # Some readers also end a line at these, which JSON itself allows in a string.
    return _LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", _to_json(record)) + "\n"


def without_formula_guard(cell: str) -> str:
    """Undoes what `spreadsheet_lines` did to a cell."""
    return cell[1:].lstrip() if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _with_formula_guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _lines(rows: Iterable[Sequence[object]], dialect: str) -> Iterator[str]:
    line = io.StringIO(newline="")
    writer = csv.writer(line, dialect)
    for row in rows:
        writer.writerow(row)
        yield line.getvalue()
        line.seek(0)
        line.truncate()
