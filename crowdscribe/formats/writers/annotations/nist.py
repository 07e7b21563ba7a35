"""Writes NIST's CTM, STM and RTTM, which name a source alike and are sorted as sclite needs."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby

from crowdscribe.formats.writers.marks import Entry, Mark, passages_in
from crowdscribe.formats.writers.passage import UniqueNames, identifier
from crowdscribe.text.tags import has_gap
from crowdscribe.text.words import find_words

_NO_SPEAKER = "unknown"
_STM_HEADER = """\
;; CATEGORY "0" "" ""
;; LABEL "checked" "Checked" "People typed or checked it"
;; LABEL "unchecked" "Unchecked" "A machine's draft that nobody has checked"
;; CATEGORY "1" "" ""
;; LABEL "gap" "Gap" "The text lacks speech that could not be made out"
"""


def ctm_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """`source channel start duration word confidence`."""

    def lines(source: str, own: list[Entry]) -> Iterator[str]:
        words = (word for passage in passages_in(own) for word in passage.words)
        for text, start, end, confidence in sorted(words, key=lambda word: word.start):
            sure = "" if confidence is None else f" {confidence:.3f}"
            yield f"{source} 1 {start:.3f} {end - start:.3f} {text}{sure}\n"

    return _by_source(entries, lines)


def stm_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """`source channel speaker start end <labels> words`. A hole is left out of the scoring."""
    label_of = _speaker_labels()

    def lines(source: str, own: list[Entry]) -> Iterator[str]:
        for entry in own:
            times = f"{entry.start:.3f} {entry.end:.3f}"
            if isinstance(entry, Mark):
                yield f";; {entry.cause}\n"
                yield f"{source} 1 {label_of(None)} {times} IGNORE_TIME_SEGMENT_IN_SCORING\n"
            else:
                labels = "un" * entry.unchecked + "checked" + ",gap" * has_gap(entry.readable)
                fields = [source, "1", label_of(entry.speaker), times, f"<{labels}>"]
                yield " ".join([*fields, *find_words(entry.text)]) + "\n"

    yield _STM_HEADER
    yield from _by_source(entries, lines)


def rttm_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """Only SPEAKER lines, since many readers take any other line for one."""
    label_of = _speaker_labels()

    def lines(source: str, own: list[Entry]) -> Iterator[str]:
        turns: list[tuple[float, float, str]] = []
        latest: dict[str, int] = {}
        for passage in passages_in(own):
            start, end = round(passage.start, 3), round(passage.end, 3)
            who = label_of(passage.speaker)
            if who in latest and start < (before := turns[latest[who]])[1]:
                turns[latest[who]] = (before[0], max(before[1], end), who)  # None overlaps itself.
            elif end > start:
                latest[who] = len(turns)
                turns.append((start, end, who))
        for start, end, who in turns:
            yield f"SPEAKER {source} 1 {start:.3f} {end - start:.3f} <NA> <NA> {who} <NA> <NA>\n"

    return _by_source(entries, lines)


def _by_source(
    entries: Iterable[Entry], lines: Callable[[str, list[Entry]], Iterable[str]]
) -> Iterator[str]:
    names, texts = UniqueNames(), {}
    for source, own in groupby(entries, lambda entry: entry.source):
        name = names.take(identifier(source))
        texts[name] = "".join(lines(name, sorted(own, key=lambda entry: entry.start)))
    for name in sorted(texts):  # As written, and as `LC_ALL=C sort` orders a reference.
        yield from texts.pop(name).splitlines(keepends=True)


def _speaker_labels() -> Callable[[str | None], str]:
    """One word for each speaker, which no other has."""
    names = UniqueNames()
    return cache(lambda speaker: names.take(identifier(speaker or _NO_SPEAKER)))
