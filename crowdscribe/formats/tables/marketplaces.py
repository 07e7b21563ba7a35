"""Recognises the results files of Mechanical Turk, Turkle and Toloka by their columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from crowdscribe.errors import InputError
from crowdscribe.formats.tables.columns import Family, UnclearColumns, families
from crowdscribe.formats.tables.grid import Grid, NumberedRow, check_size, heading_key, shown
from crowdscribe.formats.tables.json_records import DECODER, json_cell

# The first of these headings that a file has says where it is from.
_MARKS = {
    "turkleusername": "Turkle",
    "hitid": "Mechanical Turk",
    "assignmentid": "Mechanical Turk",
    "assignmentworkerid": "Toloka",
}
# What requesters call the questions, and the speaker, after `Answer.` or `Input.`.
_FIELD_NAMES = {
    "noise": "noise|noisy|(has|background)noise",
    "difficulty": "difficulty|difficult",
    "confidence": "confidence|confident",
    "language": "(spoken)?lang(uage)?",
    "speaker": "speaker(id|name)?",
}
_QUESTION = re.compile("|".join(_FIELD_NAMES.values()))
_REMARK = re.compile("comment|feedback|remark|notes?$")
# Of several inputs or answers, each pattern in turn keeps those that fit it, if any do.
_CLIP_HINTS = ["^clip(id|name)?$", "audio|sound|wav|mp3|flac|ogg|clip|recording", "url|file|link"]
_TEXT_HINTS = ["transcri", "text|sentence", "^(transcript(ion)?|text)$"]
_TICKED = ("true", "on")


def marketplace(headings: Sequence[str]) -> str | None:
    keys = set(map(heading_key, headings))
    return next((name for key, name in _MARKS.items() if key in keys), None)


def offered_columns(headings: Sequence[str]) -> set[str]:
    """Those that the prefixes promise, before it is known which heading holds each."""
    prefixes = {"clip": _prefix("input", headings), "text": _prefix("answer|output", headings)}
    return {column for column, prefix in prefixes.items() if any(map(prefix.match, headings))}


def guess_column(column: str, headings: Sequence[str], text: Family | None) -> Family | None:
    """The family that holds a column. `text` is the transcript's, once that is known."""
    inputs, answers = _fields("input", headings), _fields("answer|output", headings)
    if column == "text":
        return _transcript(answers)
    if column == "clip":
        alike = [field for field in inputs if text and field[1].numbered == text.numbered]
        return _only(alike or inputs, _CLIP_HINTS, "clip")
    pattern = _FIELD_NAMES.get(column)
    fields = inputs if column == "speaker" else answers + inputs
    fitting = (f for key, f in fields if pattern and re.fullmatch(pattern, key) and f != text)
    return next(fitting, None)


def _prefix(words: str, headings: Sequence[str]) -> re.Pattern[str]:
    # Tidying tools turn the dot into an underscore, which elsewhere is too common to mean much.
    marks = ".:_ -" if marketplace(headings) else ".:"
    return re.compile(rf"(?i)\s*(?:{words})[{marks}]")


def _fields(words: str, headings: Sequence[str]) -> list[tuple[str, Family]]:
    """The families with this prefix, each with the key of what follows it."""
    prefix = _prefix(words, headings)
    fitting = (family for family in families(headings) if prefix.match(family.name))
    return [(heading_key(prefix.sub("", family.name, count=1)), family) for family in fitting]


def _transcript(answers: list[tuple[str, Family]]) -> Family | None:
    free = [field for field in answers if not _QUESTION.fullmatch(field[0])] or answers
    free = [field for field in free if not _REMARK.search(field[0])] or free
    free = [field for field in free if field[1].numbered] or free
    return _only(free, _TEXT_HINTS, "text")


def _only(fields: list[tuple[str, Family]], hints: list[str], column: str) -> Family | None:
    for hint in hints:
        fields = [field for field in fields if re.search(hint, field[0])] or fields
    if len(fields) > 1:
        names = " or ".join(shown(family.name) for _, family in fields[:4])
        raise UnclearColumns(f"the {column} could be in {names}; say which (--{column}-column)")
    return fields[0][1] if fields else None


def with_plain_answers(grid: Grid, name: str) -> Grid:
    """Undoes the two ways in which Mechanical Turk's own form elements save their answers.

    One packs them all as JSON into `Answer.taskAnswers`. The other gives a question a true or
    false column for each choice, such as `Answer.noise.yes`.
    """
    keys = [heading_key(heading) for heading in grid.headings]
    if "answertaskanswers" in keys:
        return _unpacked(grid, keys.index("answertaskanswers"), name)
    questions: dict[str, dict[int, str]] = {}
    for position, heading in enumerate(grid.headings):
        parts = re.fullmatch(r"(?i)(answer\.([a-z_-]+)\d*)\.(.+)", heading.strip())
        if parts and _QUESTION.fullmatch(heading_key(parts[2])):
            questions.setdefault(parts[1], {})[position] = parts[3]
    if not questions:
        return grid
    folded = {position for choices in questions.values() for position in choices}
    others = ["" if at in folded else heading for at, heading in enumerate(grid.headings)]
    rows = (
        (number, [*(_choice(cells, choices) for choices in questions.values()), *cells])
        for number, cells in _data_rows(grid)
    )
    return replace(grid, headings=[*questions, *others], rows=rows)


def _choice(cells: list[str], choices: Mapping[int, str]) -> str:
    answered = (at for at in choices if at < len(cells) and cells[at].strip().lower() in _TICKED)
    return next((choices[at] for at in answered), "")


def _data_rows(grid: Grid) -> Iterator[NumberedRow]:
    return (row for row in grid.rows if row[1][1 : len(grid.headings)] != grid.headings[1:])


def _unpacked(grid: Grid, position: int, name: str) -> Grid:
    records: list[tuple[int, dict[str, str], list[str]]] = []
    fields: dict[str, None] = {}
    for number, cells in _data_rows(grid):
        try:
            form = _form("".join(cells[position : position + 1]))
        except (ValueError, RecursionError):
            cause = "Answer.taskAnswers does not hold a form's answers as JSON"
            raise InputError(f"{name}, row {number}: {cause}") from None
        fields |= dict.fromkeys(form)
        check_size(name, len(records), len(fields))
        records.append((number, form, cells))
    others = ["" if at == position else heading for at, heading in enumerate(grid.headings)]
    rows = ((n, [*(form.get(key, "") for key in fields), *cells]) for n, form, cells in records)
    return replace(grid, headings=[*(f"Answer.{key}" for key in fields), *others], rows=rows)


def _form(cell: str) -> dict[str, str]:
    match DECODER.decode(cell.strip() or "{}"):
        case [dict(form)] | dict(form):
            return {json_cell(key): _plain(value) for key, value in form.items()}
    raise ValueError


def _plain(value: object) -> str:
    if isinstance(value, dict):  # a true or false for each choice
        return json_cell(next((choice for choice, ticked in value.items() if ticked is True), ""))
    return json_cell(value)
