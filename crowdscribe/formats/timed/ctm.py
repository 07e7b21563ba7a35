"""Reads NIST's CTM: `source channel start duration word [confidence [type speaker]]`."""

import re
from collections import defaultdict
from contextlib import suppress

from crowdscribe.errors import InputError
from crowdscribe.formats.timed.phrases import Phrase, Word, as_chance, checked_times

_NUMBER = r"-?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?"
ROW = re.compile(rf"\s*(\S+)\s+(\S+)\s+({_NUMBER})\s+({_NUMBER})\s+(\S.*)")
COMMENT = (";;", "#")
_NO_WORD = re.compile(r"<.*>|!sil|@", re.IGNORECASE)
_NOBODY = ("null", "unknown", "NA")


def read_ctm(lines: list[str], name: str) -> dict[str, list[Phrase]]:
    """By source. Where one has several channels, each is a speaker."""
    found: defaultdict[str, list[tuple[str, Word]]] = defaultdict(list)
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.lstrip().startswith(COMMENT):
            try:
                source, channel, word = _row(line)
            except ValueError as error:
                raise InputError(f"{name}, line {number}: {error}") from None
            if not _NO_WORD.fullmatch(word.text):
                found[source].append((channel, word))
    return {source: _phrases(words) for source, words in found.items()}


def _row(line: str) -> tuple[str, str, Word]:
    if not (row := ROW.match(line)):
        raise ValueError("it is not `recording channel start duration word`")
    start, duration = (float(one.replace(",", ".")) for one in row.group(3, 4))
    (text, *more), confidence = row[5].split(), None
    with suppress(ValueError, IndexError):
        confidence = as_chance(float(more[0].replace(",", ".")))
    speaker = more[2] if more[2:] and more[2] not in _NOBODY else None
    return row[1], row[2], Word(text, *checked_times(start, start + duration), confidence, speaker)


def _phrases(words: list[tuple[str, Word]]) -> list[Phrase]:
    if len({channel for channel, _ in words}) == 1:
        return [Phrase([word]) for _, word in words]
    return [Phrase([one._replace(speaker=one.speaker or f"channel {at}")]) for at, one in words]
