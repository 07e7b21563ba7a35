"""Keeps each subtitle on the screen for as long as it takes to read, where the speech allows."""

from collections.abc import Iterable
from dataclasses import replace

from crowdscribe.formats.writers.subtitles.breaks import width
from crowdscribe.formats.writers.subtitles.files import Cue, in_order, with_names

MAX_SECONDS = 7
READING_SPEED = 17  # characters a second, of which a Chinese one counts as two
FASTEST_READING = 20
MOST_SHIFT_SECONDS = 0.5  # of a subtitle's start from its first word
_LEAST_SECONDS = 1


def reading_seconds(text: str) -> float:
    return min(max(width(text.strip()) / READING_SPEED, _LEAST_SECONDS), MAX_SECONDS)


def hurried(cue: Cue) -> bool:
    return width(cue.text.strip()) > FASTEST_READING * (cue.end - cue.start)


def paced(spoken: Iterable[Cue], seconds: float) -> list[Cue]:
    """A cue that is short of time takes the silence after it, then what its neighbours can spare.

    `seconds` is the length of the recording. No word is dropped, so fast speech stays fast.
    """
    cues = in_order(spoken)
    needs = [reading_seconds(cue.text) for cue in with_names(cues)]
    said = [*(cue.start for cue in cues), seconds]
    starts = said.copy()
    # Where two people talk at once, so do their subtitles, and neither gives way.
    overlaps = [cue.end > said[at + 1] + 0.001 for at, cue in enumerate(cues)]
    for at, need in enumerate(needs):
        if overlaps[at]:
            continue
        free_from = 0.0
        if at:
            free_from = said[at] if overlaps[at - 1] else starts[at - 1] + needs[at - 1]
        earliest = max(said[at] - MOST_SHIFT_SECONDS, free_from)
        starts[at] = min(starts[at], max(earliest, said[at + 1] - need))
        if at + 1 < len(cues):
            latest = min(said[at + 1] + MOST_SHIFT_SECONDS, said[at + 2] - needs[at + 1])
            starts[at + 1] = max(said[at + 1], min(latest, starts[at] + need))
    shown = []
    for at, cue in enumerate(cues):
        start = starts[at]
        end = max(cue.end, start + needs[at])
        end = min(end, max(cue.end, seconds) if overlaps[at] else starts[at + 1])
        shown.append(replace(cue, start=start, end=end))
    return shown
