"""Tells a timed transcript from a table by its content, and reads it."""

import codecs
import json
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import regex

from crowdscribe.errors import InputError
from crowdscribe.formats.tables.encodings import text_lines
from crowdscribe.formats.timed import ctm, subtitles, whisper_json
from crowdscribe.formats.timed.phrases import Phrase, Word
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.words import join_words

SRT, WEBVTT, CTM, JSON = "SRT", "WebVTT", "CTM", "Whisper's JSON"
MAX_BYTES = 50_000_000
_BY_SUFFIX = {".srt": SRT, ".vtt": WEBVTT, ".ctm": CTM}
_HEAD = 20_000  # bytes
_NOT_TEXT = regex.compile(r"[\s\p{Cc}\p{Cs}\ufeff]+")


class TimedTranscript(NamedTuple):
    name: str
    format: str
    phrases: dict[str, list[Phrase]]  # by the recording that it names, or ""; in order of time


def read_timed(path: Path, name: str | None = None, language: str = "en") -> TimedTranscript | None:
    """None for any other file. Cues such as "[music]", in which nothing is said, are left out."""
    name = name or str(path)
    if not path.is_file() or not (kind := _format_of(path, name)):  # A pipe is read only once.
        return None
    if path.stat().st_size > MAX_BYTES:
        if kind == JSON:
            return None
        raise InputError(f"{name}: is over the limit of {MAX_BYTES // 10**6} MB for {kind}")
    if kind == JSON:
        segments = None
        with suppress(ValueError, RecursionError):  # The reader of tables says what is wrong.
            segments = whisper_json.segments_of(json.loads(path.read_bytes()))
        if segments is None:
            return None
        found = {"": whisper_json.read_segments(segments, name)}
    else:
        lines = text_lines(path.read_bytes(), name, language, "save it as UTF-8")
        lines = [unicodedata.normalize("NFC", line) for line in lines]
        found = (
            ctm.read_ctm(lines, name)
            if kind == CTM
            else {"": subtitles.read_subtitles(lines, name)}
        )
    spoken = {_clean(source): _spoken(phrases, language) for source, phrases in found.items()}
    if not any(spoken.values()):
        raise InputError(f"{name}: it has no words with times, as {kind} writes them")
    return TimedTranscript(name, kind, {source: own for source, own in spoken.items() if own})


def _format_of(path: Path, name: str) -> str | None:
    with path.open("rb") as file:
        head = file.read(_HEAD)
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    rows = [line for line in lines if not line.startswith(ctm.COMMENT)][:5]
    if not rows:
        return _BY_SUFFIX.get(Path(name).suffix.lower())
    if rows[0].startswith("WEBVTT"):
        return WEBVTT
    if any(map(subtitles.TIMING.match, rows[: 1 + rows[0].isdigit()])):
        return SRT
    if rows[0].startswith(("{", "[")):
        return JSON
    return CTM if all(map(ctm.ROW.match, rows)) else _BY_SUFFIX.get(Path(name).suffix.lower())


def _spoken(phrases: Iterable[Phrase], language: str) -> list[Phrase]:
    kept = []
    for phrase in phrases:
        words = [word for word in map(_cleaned, phrase.words) if word.text]
        text = join_words(word.text for word in words)
        if text.isalpha() or spoken_words(text, language):
            kept.append(Phrase(words))
    return sorted(kept, key=lambda phrase: phrase.start)


def _cleaned(word: Word) -> Word:
    return word._replace(text=_clean(word.text), speaker=_clean(word.speaker or "") or None)


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", _NOT_TEXT.sub(" ", text).strip())
