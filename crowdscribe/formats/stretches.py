"""Reads where a table's clips lie: its columns `recording`, `start` and `end`."""

import re
from typing import NamedTuple

from crowdscribe.formats.tables import cells
from crowdscribe.formats.tables.reader import Headings, Table, shown

STRETCH_HEADINGS: Headings = {"recording": [], "start": ["start_time"], "end": ["end_time"]}

_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d(?:[.,]\d*)?)")


class Stretch(NamedTuple):
    recording: str
    start: float
    end: float

    @property
    def clip_name(self) -> str:
        """For a table that names no clips."""
        return f"{self.recording}-{self.start:09.3f}-{self.end:09.3f}".replace(".", "_")


def row_stretches(table: Table) -> list[Stretch | None]:
    if not STRETCH_HEADINGS.keys() <= table.columns.keys():
        return [None] * len(table.row_numbers)
    starts, ends = table.values("start", _seconds), table.values("end", _seconds)
    found: list[Stretch | None] = []
    rows = zip(table.values("recording", cells.composed), starts, ends, strict=True)
    for index, (recording, start, end) in enumerate(rows):
        if not recording or (start is None and end is None):
            found.append(None)
        elif start is None or end is None or end - start < 0.01:
            raise table.error(index, "it needs a start, and an end that comes after it")
        else:
            found.append(Stretch(recording, start, end))
    return found


def clip_stretches(table: Table, clips: list[str]) -> dict[str, Stretch]:
    found: dict[str, Stretch] = {}
    for index, (clip, stretch) in enumerate(zip(clips, row_stretches(table), strict=True)):
        if stretch and found.setdefault(clip, stretch) != stretch:
            raise table.error(index, f"clip {shown(clip)} has another recording or time above")
    return found


def _seconds(cell: str) -> float | None:
    if clock := _CLOCK.fullmatch(cell):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    # 1,250 has milliseconds: whole seconds are too coarse to part clips.
    return cells.seconds(cell, decimal_comma=True)
