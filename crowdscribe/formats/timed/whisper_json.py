"""Reads the JSON of Whisper, WhisperX, faster-whisper, whisper.cpp and OpenAI's API."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from crowdscribe.errors import InputError
from crowdscribe.formats.timed.phrases import (
    Phrase,
    Word,
    as_chance,
    checked_times,
    phrase_of,
    spread,
)
from crowdscribe.formats.transcript_table import TRANSCRIPT_HEADINGS

_LISTS = ("segments", "transcription", "word_segments", "words")
_CHANCES = ("probability", "score", "confidence")


def segments_of(content: object) -> list[Any] | None:
    """None for other JSON, such as a table of answers."""
    if isinstance(content, dict) and not content.keys() & {"clip", "worker"}:
        return next((content[key] for key in _LISTS if isinstance(content.get(key), list)), None)
    if isinstance(content, list) and content and isinstance(first := content[0], dict):
        is_table = first.keys() & {"clip", "recording", "worker", *TRANSCRIPT_HEADINGS["clip"]}
        return content if {"start", "end", "text"} <= first.keys() and not is_table else None
    return None


def read_segments(segments: list[Any], name: str) -> list[Phrase]:
    phrases: list[Phrase] = []
    for number, segment in enumerate(segments, 1):
        try:
            phrases += _phrases(segment)
        except ValueError as error:
            raise InputError(f"{name}, segment {number}: {error}") from None
    return phrases


def _phrases(segment: object) -> Iterator[Phrase]:
    if not isinstance(segment, dict):
        raise ValueError("it is not an object with a start, an end and a text")
    if "word" in segment:
        yield from _timed([_word(segment, None)], [segment], *_times(segment))
    elif isinstance(given := segment.get("words"), list) and given:
        words = [_word(one, _speaker(segment)) for one in given]
        yield from _timed(words, given, *_times(segment))
    else:
        yield phrase_of(_text(segment), *_times(segment), _speaker(segment))


def _timed(words: list[Word], given: list[Any], start: float, end: float) -> Iterator[Phrase]:
    """WhisperX gives no times to numbers, which then share the time between their neighbours."""
    times = [None if None in (one.get("start"), one.get("end")) else _times(one) for one in given]
    for untimed, group in groupby(range(len(words)), lambda at: times[at] is None):
        places = list(group)
        if untimed:
            until = (next(iter(times[places[-1] + 1 :]), None) or (end,))[0]
            yield Phrase(spread([words[at] for at in places], start, max(start, until)))
        for at in places:
            if own := times[at]:
                start = own[1]
                yield Phrase([words[at]._replace(start=own[0], end=own[1])])


def _word(given: object, speaker: str | None) -> Word:
    if not isinstance(given, dict):
        raise ValueError("one of its words is not an object")
    chance = next((as_chance(given[key]) for key in _CHANCES if key in given), None)
    return Word(_text(given), 0, 0, chance, _speaker(given) or speaker)


def _text(given: Mapping[str, Any]) -> str:
    text = given.get("word", given.get("text"))
    if not isinstance(text, str):
        raise ValueError("it has no text")
    return text


def _speaker(given: Mapping[str, Any]) -> str | None:
    speaker = given.get("speaker")
    return str(speaker) if isinstance(speaker, str | int) else None


def _times(given: Mapping[str, Any]) -> tuple[float, float]:
    if isinstance(offsets := given.get("offsets"), dict):  # whisper.cpp's, in milliseconds
        return checked_times(_seconds(offsets.get("from")), _seconds(offsets.get("to")))
    return checked_times(given.get("start"), given.get("end"))


def _seconds(milliseconds: object) -> float | None:
    return (
        milliseconds / 1000
        if isinstance(milliseconds, int) and abs(milliseconds) < 10**10
        else None
    )
