"""Reads the table of an event's typing: `worker`, `time` and `word`."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from crowdscribe.captions.limits import (
    BURST_SECONDS,
    MAX_BURST_WORDS,
    MAX_EVENT_SECONDS,
    MAX_TYPISTS,
    MAX_WORD_CHARACTERS,
    Burst,
)
from crowdscribe.captions.words import TypedWord
from crowdscribe.formats.tables.cells import has_decimal_comma, seconds
from crowdscribe.formats.tables.reader import Headings, read_table, shown

_HEADINGS: Headings = {"worker": ["typist"], "time": ["seconds"], "word": ["text"]}


def read_typed(path: Path, language: str = "en", may_be_empty: bool = False) -> list[TypedWord]:
    """The words in the order of their times. Those that share a time keep the file's order."""
    table = read_table(
        path, _HEADINGS, list(_HEADINGS), language=language, may_be_empty=may_be_empty
    )
    commas = table.separator == ";" or any(map(has_decimal_comma, table.columns["time"]))
    times = table.values("time", partial(seconds, decimal_comma=commas))
    rows = []
    for index, (worker, time) in enumerate(zip(table.names("worker"), times, strict=True)):
        if time is None:
            raise table.error(index, "the time is missing")
        if time > MAX_EVENT_SECONDS:
            hours = MAX_EVENT_SECONDS // 3600
            raise table.error(
                index, f"the time is over {hours} hours; count seconds from the start"
            )
        rows.append((time, index, worker))
    bursts: dict[str, Burst] = defaultdict(Burst)
    typed = []
    for time, index, worker in sorted(rows):
        for word in table.columns["word"][index].split():
            if len(word) > MAX_WORD_CHARACTERS:
                raise table.error(index, f"a word has over {MAX_WORD_CHARACTERS} characters")
            if not bursts[worker].allows(time):
                limit = f"{MAX_BURST_WORDS} words in {BURST_SECONDS} seconds"
                raise table.error(index, f"{shown(worker)} types over {limit}")
            if len(bursts) > MAX_TYPISTS:
                raise table.error(index, f"there are over {MAX_TYPISTS} typists")
            typed.append(TypedWord(worker, time, word))
    return typed
