"""Writes SRT and WebVTT that are easy to read, and in which typed text is never markup."""

import html
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import regex

LINE_LENGTH = 42
LINES_PER_CUE = 2

# SRT has no escapes, and players act on <tags>, {overrides} and \N. These only look the same.
_SRT_LOOKALIKES = str.maketrans("<>{}\\", "＜＞｛｝＼")


@dataclass(frozen=True, slots=True)
class Cue:
    """Text to show from `start` to `end`, in seconds."""

    start: float
    end: float
    text: str
    speaker: str | None = None


def to_srt(cues: Iterable[Cue]) -> str:
    """The speaker's name leads the text wherever the speaker changes."""
    screens = (screen for cue in _with_names(_in_order(cues)) for screen in _screens(cue))
    return "".join(
        f"{number}\n{_times(screen, ',')}\n{screen.text.translate(_SRT_LOOKALIKES)}\n\n"
        for number, screen in enumerate(screens, 1)
    )


def to_webvtt(cues: Iterable[Cue], notes: Iterable[str] = ()) -> str:
    """The speaker's name is in a voice tag."""
    blocks = ["WEBVTT\n\n"]
    blocks += (f"NOTE {html.escape(_one_line(note), quote=False)}\n\n" for note in notes)
    for cue in _in_order(cues):
        name = html.escape(_one_line(cue.speaker or ""), quote=False)
        voice = f"<v {name}>" if name else ""
        blocks += [
            f"{_times(screen, '.')}\n{voice}{html.escape(screen.text, quote=False)}\n\n"
            for screen in _screens(cue)
        ]
    return "".join(blocks)


def _one_line(text: str) -> str:
    return regex.sub(r"[\s\p{Cc}]+", " ", text).strip()


def _in_order(cues: Iterable[Cue]) -> list[Cue]:
    spoken = (cue for cue in cues if _one_line(cue.text))
    return sorted(spoken, key=lambda cue: (cue.start, cue.end, cue.speaker or "", cue.text))


def _with_names(cues: list[Cue]) -> Iterator[Cue]:
    previous = None
    for cue in cues:
        changed = cue.speaker and cue.speaker != previous
        yield replace(cue, text=f"{cue.speaker}: {cue.text}") if changed else cue
        previous = cue.speaker


def _screens(cue: Cue) -> Iterator[Cue]:
    """Splits a cue into those that fit the screen, sharing out its time by their length."""
    lines = _even_lines(_one_line(cue.text))
    pace = (cue.end - cue.start) / sum(map(len, lines))
    start = cue.start
    for first in range(0, len(lines), LINES_PER_CUE):
        visible = lines[first : first + LINES_PER_CUE]
        end = start + pace * sum(map(len, visible))
        yield Cue(start, end, "\n".join(visible))
        start = end


def _even_lines(text: str) -> list[str]:
    """The narrowest lines that need no more screens than full ones, so no word is left alone."""
    count = len(_wrapped(text, LINE_LENGTH))
    if count == 1:
        return [text]
    count = LINES_PER_CUE * math.ceil(count / LINES_PER_CUE)
    longest_word = max(map(len, text.split()))
    narrowest = max(len(text) // count, longest_word if longest_word <= LINE_LENGTH else 1)
    trials = (
        _wrapped(text, width) for width in range(min(narrowest, LINE_LENGTH), LINE_LENGTH + 1)
    )
    return next(lines for lines in trials if len(lines) <= count)


def _wrapped(text: str, width: int) -> list[str]:
    # Break at a space or, in a script without spaces, between letters with their marks (\X).
    lines = regex.findall(rf"(?=\S)(?:\X{{1,{width}}}(?= |$)|\X{{{width}}})", text)
    return [line.strip() for line in lines]


def _times(cue: Cue, decimal_mark: str) -> str:
    start = max(0, round(cue.start * 1000))
    end = max(start + 1, round(cue.end * 1000))
    return f"{_clock(start, decimal_mark)} --> {_clock(end, decimal_mark)}"


def _clock(milliseconds: int, decimal_mark: str) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest // 1000:02}{decimal_mark}{rest % 1000:03}"
