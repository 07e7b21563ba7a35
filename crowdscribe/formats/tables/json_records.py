"""Reads JSON Lines, or a JSON array of objects, as a table."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from crowdscribe.errors import InputError
from crowdscribe.formats.tables.grid import (
    ABSENT,
    MAX_CELL_CHARACTERS,
    MAX_ROW_CHARACTERS,
    NOT_TEXT,
    Grid,
    check_size,
    heading_key,
    row_too_long,
    shown,
)

_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_GAP = re.compile(r"[\s,\ufeff]*")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("an object has the same key twice")
    return members


# Numbers stay as they were written: 1.10 may be a clip's name.
DECODER = json.JSONDecoder(
    parse_float=str,
    parse_int=str,
    parse_constant=lambda word: None if word == "NaN" else word,
    object_pairs_hook=_without_repeats,
    strict=False,
)


def is_json(lines: list[str]) -> bool:
    """A comment above it does not make it a CSV. It is then refused as the bad JSON that it is."""
    content = (line for line in lines if line.strip() and not line.startswith(("#", "//", "```")))
    opening = (line[:200] for line in islice(content, 3))
    return _START.match("".join(opening)) is not None


def json_grid(lines: list[str], name: str) -> Grid:
    """Its headings are the keys of all the objects. One level of nesting gives `outer.inner`."""
    position_of_spelling: dict[str, int] = {}
    position_of_key: dict[str, int] = {}
    headings: list[str] = []
    records = []
    for number, record in _objects("".join(lines).replace("\r\n", "\n").replace("\r", "\n"), name):
        cells: dict[int, str] = {}
        for key, cell in _flattened(record):
            if key not in position_of_spelling:
                check_size(name, columns=len(position_of_spelling) + 1)
                position = position_of_key.setdefault(heading_key(key), len(headings))
                position_of_spelling[key] = position
                if position == len(headings):
                    headings.append(json_cell(key))
            if cells.setdefault(position_of_spelling[key], cell) != cell:
                raise InputError(f"{name}, row {number}: two keys read {shown(key)}")
        records.append((number, cells))
        check_size(name, len(records), len(headings))
    width = range(len(headings))
    rows = ((number, [cells.get(i, ABSENT) for i in width]) for number, cells in records if cells)
    return Grid(records[0][0], headings, rows)


def json_cell(value: object) -> str:
    if isinstance(value, str):
        return NOT_TEXT if "\0" in value else _HALF_CHARACTER.sub("\ufffd", value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else NOT_TEXT


def _flattened(record: dict[str, object]) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        yield key, json_cell(value)
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", json_cell(item)) for inner, item in value.items())


def _objects(text: str, name: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Each with the line on which it starts or, if they share lines, with its position."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if text[start] == "[":
        if text[end - 1] != "]":
            raise InputError(f"{name}: its array never closes; the file may be cut short")
        start, end = start + 1, end - 1
    line, counted, number = 1, 0, 0
    while (gap := _GAP.match(text, start)) and (start := gap.end()) < end:
        line, counted = line + text.count("\n", counted, start), start
        number = max(line, number + 1)
        record, length = _first_value(text, start, f"{name}, row {number}")
        start += length
        if not isinstance(record, dict):
            raise InputError(f"{name}, row {number}: is not a JSON object")
        yield number, record


def _first_value(text: str, start: int, place: str) -> tuple[object, int]:
    """Parsed from a slice, since a huge value would fill the memory before it could be refused."""
    for size in (2_000, MAX_CELL_CHARACTERS, MAX_ROW_CHARACTERS):
        try:
            return DECODER.raw_decode(text[start : start + size])
        except RecursionError:
            raise InputError(f"{place}: the JSON is nested too deeply") from None
        except json.JSONDecodeError as error:
            cause, reached = error.msg.removesuffix(" at"), error.pos
        except ValueError as error:
            cause, reached = str(error), 0
    if start + size < len(text) and (reached > size - 10 or "Unterminated" in cause):
        raise row_too_long(place)
    raise InputError(f"{place}: is not valid JSON ({cause})")
