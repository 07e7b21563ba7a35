"""Writes rows as TSV, CSV or JSON Lines."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from crowdscribe.formats.tables.writer import json_line, spreadsheet_lines
from crowdscribe.formats.writers.passage import Passage

Rows = tuple[list[str], Iterable[Sequence[object]]]

_COLUMNS = ["clip", "text", "readable", "confidence", "recording", "start", "end", "speaker"]
_COLUMNS += ["language", "unchecked"]


def passage_rows(passages: Iterable[Passage]) -> Rows:
    return _COLUMNS, map(attrgetter(*_COLUMNS), passages)


def table_lines(rows: Rows, file_format: str) -> Iterator[str]:
    header, exact = rows
    body = ([round(cell, 3) if type(cell) is float else cell for cell in row] for row in exact)
    if file_format == "jsonl":
        return (json_line(dict(zip(header, row, strict=True))) for row in body)
    spelled = (
        ["yes" if cell is True else "no" if cell is False else cell for cell in row] for row in body
    )
    return spreadsheet_lines(header, spelled, "excel" if file_format == "csv" else "excel-tab")
