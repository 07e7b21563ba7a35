"""Reads a table of answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.stretches import STRETCH_HEADINGS, Stretch, clip_stretches, row_stretches
from crowdscribe.formats.tables import cells
from crowdscribe.formats.tables.columns import Chosen
from crowdscribe.formats.tables.marketplaces import marketplace
from crowdscribe.formats.tables.reader import HeaderError, Table, read_table, shown
from crowdscribe.formats.transcript_table import TRANSCRIPT_HEADINGS, clip_names

COLUMNS = [
    *(one.name for one in fields(Answer) if one.name != "review"),
    "status",
    *STRETCH_HEADINGS,
]

_HEADINGS = {
    **TRANSCRIPT_HEADINGS,
    "worker": ["Turkle.Username", "worker_id", "ASSIGNMENT:worker_id", "performer", "transcriber"],
    "noise": [],
    "difficulty": [],
    "confidence": [],
    "language": [],
    "work_seconds": ["WorkTimeInSeconds"],
    "approval_rate": ["LifetimeApprovalRate"],
    "status": ["AssignmentStatus", "ASSIGNMENT:status"],
    **STRETCH_HEADINGS,
    # Only marketplaces have these.
    "AssignmentId": ["ASSIGNMENT:assignment_id"],
    "ASSIGNMENT:started": [],
    "ASSIGNMENT:submitted": [],
    "Reject": [],
}
_DIFFICULTIES = [
    "(very)?easy",
    "moderate|medium|moderatelydifficult",
    "(extremely|very)?(difficult|hard)",
]
_CONFIDENCES = [
    "not(confident|sure)(atall)?",
    "(somewhat|fairly)(confident|sure)",
    "totallyconfident|certain",
]
_STATUSES = {
    "approved": "approved",
    "accepted": "approved",
    "rejected": "rejected",
    **dict.fromkeys(["active", "expired", "skipped", "surplus"], "unfinished"),
}


@dataclass(frozen=True, slots=True)
class AnswerTable:
    name: str
    origin: str | None  # the marketplace that wrote it
    headings: list[str]
    sources: dict[str, str]  # the heading from which each column was read
    answers: list[Answer]  # those that count, in file order
    rejected: list[Answer] = field(default_factory=list)
    approved: set[tuple[str, str]] = field(default_factory=set)  # by clip and worker
    passed_over: int = 0  # unfinished assignments, and a worker's further turns at a clip
    stretches: dict[str, Stretch] = field(default_factory=dict)  # by clip


def read_answers(
    path: Path, name: str | None = None, columns: Chosen | None = None, language: str = "en"
) -> list[Answer]:
    """The answers that count. With no worker column, each clip has one, from the worker "".

    Messages call the file `name`. `columns` gives the headings that would not be recognised.
    """
    table = _answer_table(_read(path, name, columns, language))
    if not table.answers:
        raise InputError(f"{table.name}: every answer in it is rejected or unfinished")
    return table.answers


def read_answer_table(
    path: Path, name: str | None = None, columns: Chosen | None = None, language: str = "en"
) -> AnswerTable:
    """Also where its clips lie in their recordings."""
    table = _read(path, name, columns, language)
    answers = _answer_table(table)
    if STRETCH_HEADINGS.keys() <= table.columns.keys():
        stretches = clip_stretches(table, clip_names(table))
        answered = {one.clip for one in [*answers.answers, *answers.rejected]}
        answers.stretches.update({clip: at for clip, at in stretches.items() if clip in answered})
    return answers


def _read(path: Path, name: str | None, columns: Chosen | None, language: str) -> Table:
    check_column_names(columns or {})
    if columns and columns.get("work_seconds") == "":
        columns = {**columns, "ASSIGNMENT:started": "", "ASSIGNMENT:submitted": ""}
    try:
        return read_table(path, _HEADINGS, ["clip", "text"], name, columns, language)
    except HeaderError as error:
        if "clip" in (columns or {}) or not path.is_file():
            raise
        try:
            table = read_table(
                path, _HEADINGS, [*STRETCH_HEADINGS, "text"], name, columns, language
            )
        except InputError:
            raise error from None
        if "clip" in table.columns:
            raise
    table.columns["clip"] = [one.clip_name if one else "" for one in row_stretches(table)]
    return table


def _answer_table(table: Table) -> AnswerTable:
    origin = marketplace(table.headings)
    rows = _crowd_answers(table, origin) if "worker" in table.columns else _trusted_answers(table)
    statuses = _statuses(table, origin)
    kept = _one_turn_each(table, rows, statuses)
    answers = [rows[index] for index in kept if statuses[index] != "rejected"]
    if not kept:  # Rejections alone are worth importing: they may be of answers already stored.
        raise InputError(f"{table.name}: every answer in it is rejected or unfinished")
    return AnswerTable(
        table.name,
        origin,
        table.headings,
        {column: family.name for column, family in table.sources.items() if column in COLUMNS},
        answers,
        rejected=[rows[index] for index in kept if statuses[index] == "rejected"],
        approved={(rows[i].clip, rows[i].worker) for i in kept if statuses[i] == "approved"},
        passed_over=len(rows) - len(kept),
    )


def check_column_names(columns: Chosen) -> None:
    if unknown := sorted(set(columns).difference(COLUMNS)):
        raise InputError(f"no column is called {shown(unknown[0])}; they are {', '.join(COLUMNS)}")


def _statuses(table: Table, origin: str | None) -> list[str | None]:
    statuses = table.values("status", lambda cell: _STATUSES.get(cell.casefold()))
    if origin:  # A requester writes a reason under Reject, then uploads the file to send it.
        for index, reason in enumerate(table.columns.get("Reject", ())):
            if reason and statuses[index] is None and not cells.says_nothing(reason):
                statuses[index] = "rejected"
    return statuses


def _one_turn_each(
    table: Table, rows: Sequence[Answer], statuses: Sequence[str | None]
) -> list[int]:
    """The index of each worker's first answer to each clip, unless only a later one was accepted.

    Marketplaces do show a clip twice, in two assignments. Elsewhere that is likely a mistake.
    """
    first_index: dict[tuple[str, str], int] = {}
    for index, answer in enumerate(rows):
        if statuses[index] == "unfinished":
            continue
        first = first_index.setdefault((answer.clip, answer.worker), index)
        if first == index or statuses[index] == "rejected":
            continue
        if statuses[first] == "rejected":
            first_index[answer.clip, answer.worker] = index
        elif rows[first] != answer and "AssignmentId" not in table.columns:
            other = f"a different answer to clip {shown(answer.clip)}"
            place = f"in row {table.row_numbers[first]}"
            raise table.error(
                index,
                f"worker {shown(answer.worker)} gave {other} {place}; keep one of them"
                if answer.worker
                else f"there is {other} {place}, and no column is headed 'worker'",
            )
    return list(first_index.values())


def _trusted_answers(table: Table) -> list[Answer]:
    # No worker, no questionnaire: `confidence` here is the kind that `fuse` prints.
    return [
        Answer(clip, "", text, speaker, language=language)
        for clip, text, speaker, language in zip(
            clip_names(table),
            table.columns["text"],
            table.values("speaker", cells.composed),
            table.values("language", cells.composed),
            strict=True,
        )
    ]


def _crowd_answers(table: Table, origin: str | None) -> list[Answer]:
    if origin == "Mechanical Turk":  # It writes {} for a box that was left empty.
        for column, own in table.columns.items():
            table.columns[column] = ["" if cell == "{}" else cell for cell in own]
    if origin == "Turkle" and "AssignmentId" in table.columns:  # It lets visitors work unnamed.
        named = zip(table.columns["worker"], table.columns["AssignmentId"], strict=True)
        table.columns["worker"] = [worker or f"anonymous-{turn}" for worker, turn in named]
    percentages = any(map(cells.is_bare_percentage, set(table.columns.get("approval_rate", ()))))
    return list(
        map(
            Answer,
            clip_names(table),
            table.names("worker"),
            table.columns["text"],
            table.values("speaker", cells.composed),
            table.values("noise", cells.yes_or_no),
            table.values("difficulty", partial(cells.one_to_three, words=_DIFFICULTIES)),
            table.values("confidence", partial(cells.one_to_three, words=_CONFIDENCES)),
            table.values("language", cells.composed),
            _work_seconds(table),
            table.values("approval_rate", partial(cells.rate, bare_percentages=percentages)),
        )
    )


def _work_seconds(table: Table) -> list[float | None]:
    """An assignment's time is shared equally among its clips."""
    turns: Sequence[object] = table.row_numbers
    if source := table.sources.get("work_seconds"):
        own = set(table.columns["work_seconds"])
        comma = table.separator == ";" or any(map(cells.has_decimal_comma, own))
        times = table.values("work_seconds", partial(cells.seconds, decimal_comma=comma))
        if source.numbered:
            return times
    else:
        starts = table.values("ASSIGNMENT:started", cells.moment)
        ends = table.values("ASSIGNMENT:submitted", cells.moment)
        times = [
            (end - start).total_seconds() if start and end and start <= end else None
            for start, end in zip(starts, ends, strict=True)
        ]
        turns = table.columns.get("AssignmentId", turns)
    clips_in = Counter(turns)
    return [time and time / clips_in[turn] for time, turn in zip(times, turns, strict=True)]
