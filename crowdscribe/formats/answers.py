"""Reads a table of answers."""

from functools import partial
from pathlib import Path

from crowdscribe.formats import cells
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.table import Table, read_table, shown
from crowdscribe.formats.transcripts import TRANSCRIPT_HEADINGS

_ANSWER_HEADINGS = {
    **TRANSCRIPT_HEADINGS,
    "worker": ["worker_id", "ASSIGNMENT:worker_id"],
    "noise": [],
    "difficulty": [],
    "confidence": [],
    "language": [],
    "work_seconds": [],
    "approval_rate": [],
}


def read_answers(path: Path, name: str | None = None) -> list[Answer]:
    """The answers in file order. With no worker column, each clip has one, from the worker "".

    A row that repeats another exactly is read once. Messages call the file `name`, if given.
    """
    table = read_table(path, _ANSWER_HEADINGS, ["clip", "text"], name)
    answers = _crowd_answers(table) if "worker" in table.columns else _trusted_answers(table)
    first_index: dict[tuple[str, str], int] = {}
    for index, answer in enumerate(answers):
        first = first_index.setdefault((answer.clip, answer.worker), index)
        if first != index and answers[first] != answer:
            other = f"a different answer to clip {shown(answer.clip)}"
            place = f"in row {table.row_numbers[first]}"
            raise table.error(
                index,
                f"worker {shown(answer.worker)} gave {other} {place}; keep one of them"
                if answer.worker
                else f"there is {other} {place}, and no column is headed 'worker'",
            )
    return [answers[index] for index in first_index.values()]


def _trusted_answers(table: Table) -> list[Answer]:
    # No worker, no questionnaire: `confidence` here is the kind that `fuse` prints.
    return [
        Answer(clip, "", text, speaker, language=language)
        for clip, text, speaker, language in zip(
            table.names("clip"),
            table.columns["text"],
            table.values("speaker", cells.composed),
            table.values("language", cells.composed),
            strict=True,
        )
    ]


def _crowd_answers(table: Table) -> list[Answer]:
    times = set(table.columns.get("work_seconds", ()))
    decimal_comma = table.separator == ";" or any(map(cells.has_decimal_comma, times))
    percentages = any(map(cells.is_bare_percentage, set(table.columns.get("approval_rate", ()))))
    return list(
        map(
            Answer,
            table.names("clip"),
            table.names("worker"),
            table.columns["text"],
            table.values("speaker", cells.composed),
            table.values("noise", cells.yes_or_no),
            table.values("difficulty", cells.one_to_three),
            table.values("confidence", cells.one_to_three),
            table.values("language", cells.composed),
            table.values("work_seconds", partial(cells.seconds, decimal_comma=decimal_comma)),
            table.values("approval_rate", partial(cells.rate, bare_percentages=percentages)),
        )
    )
