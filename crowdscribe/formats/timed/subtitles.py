"""Reads SRT and WebVTT, with the speakers in their voice tags or before a colon."""

import html
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import regex
from pysubs2 import SSAFile
from pysubs2.formats.subrip import SubripFormat
from pysubs2.formats.webvtt import WebVTTFormat

from crowdscribe.errors import InputError
from crowdscribe.formats.timed.phrases import Phrase, Word, checked_times, phrase_of, spread

TIMING = regex.compile(r"\s*-?\d[^\p{L}]{0,40}-->|\s*\d+:\d+[\d:.,]*\s*(?:[-–—]+>|→)")
_NOTE = regex.compile(r"(?<=^\n|\n\n)(?:NOTE|STYLE|REGION|WEBVTT)(?=\s).*\n(?:.+\n)*")
_CUE_NAME = regex.compile(r"(?<=^\n|\n\n).+\n\Z")
_CUE_NUMBER = regex.compile(r"(?m)^\ufeff? *\d+[ \t]*\n\Z")
_WORD_TIME = regex.compile(r"<[\d:.]{9,14}>")
_VOICE = regex.compile(r"<v(?:\.[^\s>]{0,50})?\s+([^>]{1,300})>")
_MARKUP = regex.compile(
    r"</?(?:[biusv]|c|font|lang|ruby)\b[^<>]{0,300}>|<rt>.{0,50}?</rt>|\{\\[^{}]{0,100}\}",
    regex.I,
)
_DASH = regex.compile(r"^\s*(?:[-–—]\s+|-(?=\p{Lu})|>>+\s*)")
_NAME = r"\p{Lu}[\w.'’-]{0,30}(?: [\p{Lu}\d][\w.'’-]{0,30}){0,3}|\p{L}[\w-]{0,200}\d"
_LABEL = regex.compile(rf"(?:\[(?<name>[^\[\]]{{1,60}})\]|(?<name>{_NAME})):(?:\s+|$)")


class _Line(NamedTuple):
    text: str
    voice: str | None


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[_Line]


def read_subtitles(lines: list[str], name: str) -> list[Phrase]:
    cues = list(_cues(lines, name))
    if any(_WORD_TIME.search(line) for line in lines):
        cues = list(_without_rolling(cues))
    names, labelled, phrases = _names(cues), None, []
    for cue in cues:
        words: list[Word] = []
        for text, voice in cue.lines:
            if (label := _LABEL.match(text)) and label["name"] in names:
                labelled, text = label["name"], text[label.end() :]
            words += phrase_of(text, 0, 0, voice or labelled).words
        phrases.append(Phrase(spread(words, cue.start, cue.end)))
    return phrases


def _cues(lines: list[str], name: str) -> Iterator[_Cue]:
    is_webvtt = next(filter(str.strip, lines)).lstrip().startswith("WEBVTT")
    for number, timing, text in _blocks(lines, is_webvtt):
        hourless = not SubripFormat.TIMESTAMP.match(timing.strip())
        kind = "vtt" if hourless and WebVTTFormat.TIMESTAMP.match(timing.strip()) else "srt"
        try:
            events = SSAFile.from_string(timing, kind).events
            if not events or timing.lstrip().startswith("-"):
                raise ValueError("its times are not written like 00:01:02,500 --> 00:01:04,000")
            times = checked_times(events[0].start / 1000, events[0].end / 1000)
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
        yield _Cue(*times, list(_plain(text)))


def _blocks(lines: list[str], is_webvtt: bool) -> Iterator[tuple[int, str, list[str]]]:
    """pysubs2 would take WebVTT's notes and cue names for speech, and pass over a bad time."""
    starts = [at for at, line in enumerate(lines) if TIMING.match(line)]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        text = "".join(line.rstrip("\r\n") + "\n" for line in lines[start + 1 : stop])
        if is_webvtt:
            text = _NOTE.sub("", text)
        if stop < len(lines):
            text = (_CUE_NAME if is_webvtt else _CUE_NUMBER).sub("", text)
        yield start + 1, lines[start], text.splitlines()


def _plain(text: list[str]) -> Iterator[_Line]:
    voice = None
    for line in text:
        for at, part in enumerate(_VOICE.split(_WORD_TIME.sub("", line))):
            plain = " ".join(html.unescape(_MARKUP.sub("", part)).split())
            if at % 2:
                voice = plain
            elif plain:
                yield _Line(_DASH.sub("", plain), voice)


def _without_rolling(cues: list[_Cue]) -> Iterator[_Cue]:
    """YouTube's captions show each line again above the next."""
    shown: list[_Line] = []
    for cue in cues:
        yield cue._replace(lines=cue.lines[1:]) if cue.lines[:1] == shown[-1:] else cue
        shown = cue.lines or shown


def _names(cues: list[_Cue]) -> set[str]:
    """A colon may be speech. A file that names its speakers opens with a name, or has two recur."""
    labels = [_LABEL.match(line.text) for cue in cues for line in cue.lines if not line.voice]
    turns = Counter(label["name"] for label in labels if label)
    if labels and labels[0]:
        return set(turns)
    recurring = {name for name, count in turns.items() if count > 1}
    return recurring if len(recurring) > 1 else set()
