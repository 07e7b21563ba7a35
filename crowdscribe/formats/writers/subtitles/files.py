"""Writes SRT and WebVTT that are easy to read, and in which typed text is never markup."""

import html
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from crowdscribe.formats.writers.passage import one_line
from crowdscribe.formats.writers.subtitles.lines import LINES_PER_CUE, lines_of

# SRT has no escapes, and players act on <tags>, {overrides} and \N. These only look the same.
_SRT_LOOKALIKES = str.maketrans("<>{}\\", "＜＞｛｝＼")


@dataclass(frozen=True, slots=True)
class Cue:
    """Text to show from `start` to `end`, in seconds."""

    start: float
    end: float
    text: str
    speaker: str | None = None
    language: str = ""


def to_srt(cues: Iterable[Cue]) -> str:
    """The speaker's name leads the text wherever the speaker changes."""
    screens = (screen for cue in with_names(in_order(cues)) for screen in _screens(cue))
    return "".join(
        f"{number}\n{_times(screen, ',')}\n{screen.text.translate(_SRT_LOOKALIKES)}\n\n"
        for number, screen in enumerate(screens, 1)
    )


def to_webvtt(cues: Iterable[Cue], notes: Iterable[str] = ()) -> str:
    """The speaker's name is in a voice tag."""
    blocks = ["WEBVTT\n\n"]
    blocks += (f"NOTE {html.escape(one_line(note), quote=False)}\n\n" for note in notes)
    for cue in in_order(cues):
        name = html.escape(one_line(cue.speaker or ""), quote=False)
        voice = f"<v {name}>" if name else ""
        blocks += [
            f"{_times(screen, '.')}\n{voice}{html.escape(screen.text, quote=False)}\n\n"
            for screen in _screens(cue)
        ]
    return "".join(blocks)


def in_order(cues: Iterable[Cue]) -> list[Cue]:
    spoken = (cue for cue in cues if one_line(cue.text))
    return sorted(spoken, key=lambda cue: (cue.start, cue.end, cue.speaker or "", cue.text))


def with_names(cues: list[Cue]) -> Iterator[Cue]:
    previous = None
    for cue in cues:
        changed = cue.speaker and cue.speaker != previous
        yield replace(cue, text=f"{cue.speaker}: {cue.text}") if changed else cue
        previous = cue.speaker


def _screens(cue: Cue) -> Iterator[Cue]:
    """Splits a cue into those that fit the screen, sharing out its time by their length."""
    lines = lines_of(one_line(cue.text), cue.language)
    pace = (cue.end - cue.start) / sum(map(len, lines))
    start = cue.start
    for first in range(0, len(lines), LINES_PER_CUE):
        visible = lines[first : first + LINES_PER_CUE]
        end = start + pace * sum(map(len, visible))
        yield Cue(start, end, "\n".join(visible))
        start = end


def _times(cue: Cue, decimal_mark: str) -> str:
    start = max(0, round(cue.start * 1000))
    end = max(start + 1, round(cue.end * 1000))
    return f"{_clock(start, decimal_mark)} --> {_clock(end, decimal_mark)}"


def _clock(milliseconds: int, decimal_mark: str) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest // 1000:02}{decimal_mark}{rest % 1000:03}"
