"""Writes transcripts as plain text, NIST's CTM and Praat's TextGrid."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from crowdscribe.formats.writers.passage import Passage, TimedWord, UniqueNames, identifier

Interval = tuple[float, float, str]


def plain_text_lines(passages: Iterable[Passage]) -> Iterator[str]:
    """A line for each clip, under its recording's name, with the speaker's where that changes."""
    for number, (recording, own) in enumerate(groupby(passages, lambda one: one.recording)):
        yield ("\n" if number else "") + (f"{_one_line(recording)}\n\n" if recording else "")
        speaker = None
        for passage in own:
            if passage.readable.strip():
                label = f"{passage.speaker}: " if passage.speaker not in (speaker, None) else ""
                yield _one_line(label + passage.readable) + "\n"
                speaker = passage.speaker


def ctm_lines(passages: Iterable[Passage]) -> Iterator[str]:
    """`source channel start duration word confidence`, sorted as sclite needs.

    The passages of one source must come together.
    """
    names, lines = UniqueNames(), {}
    for source, own in groupby(passages, lambda one: one.source):
        name = names.take(identifier(source))
        words = sorted((w for one in own for w in one.words), key=lambda word: word.start)
        lines[name] = "".join(_ctm_line(name, word) for word in words)
    for name in sorted(lines):  # As written, and as `LC_ALL=C sort` orders a reference.
        yield from lines.pop(name).splitlines(keepends=True)


def _ctm_line(name: str, word: TimedWord) -> str:
    confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
    return f"{name} 1 {word.start:.3f} {word.end - word.start:.3f} {word.text}{confidence}\n"


def textgrid_lines(passages: Sequence[Passage], seconds: float) -> Iterator[str]:
    """One source's passages, with a tier of utterances and one of words for each speaker."""
    tiers: dict[str, list[Interval]] = defaultdict(list)
    for passage in passages:
        prefix = f"{_one_line(passage.speaker)} - " if passage.speaker else ""
        tiers[f"{prefix}utterances"].append((passage.start, passage.end, passage.readable))
        tiers[f"{prefix}words"] += [(word.start, word.end, word.text) for word in passage.words]
    end = round(max(seconds, *(passage.end for passage in passages)), 3)
    yield 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
    yield f"xmin = 0\nxmax = {end}\ntiers? <exists>\nsize = {len(tiers)}\nitem []:\n"
    for number, (name, labelled) in enumerate(tiers.items(), 1):
        intervals = list(_without_gaps(labelled, end))
        yield (
            f'    item [{number}]:\n        class = "IntervalTier"\n'
            f"        name = {_quoted(name)}\n        xmin = 0\n        xmax = {end}\n"
            f"        intervals: size = {len(intervals)}\n"
        )
        for position, (start, stop, text) in enumerate(intervals, 1):
            yield (
                f"        intervals [{position}]:\n            xmin = {start}\n"
                f"            xmax = {stop}\n            text = {_quoted(text)}\n"
            )


def _without_gaps(labelled: Iterable[Interval], end: float) -> Iterator[Interval]:
    """Praat's intervals cover the whole tier, and none may overlap the one before."""
    intervals: list[Interval] = []
    reached = 0.0
    for start, stop, text in sorted(labelled):
        start, stop = max(round(start, 3), reached), min(round(stop, 3), end)
        if stop > start:
            intervals += [(reached, start, "")] * (start > reached) + [(start, stop, text)]
            reached = stop
        elif intervals:  # It lies within the one before, which takes its text.
            intervals[-1] = (*intervals[-1][:2], f"{intervals[-1][2]} {text}")
    yield from intervals
    if reached < end:
        yield reached, end, ""


def _quoted(text: str) -> str:
    return '"' + _one_line(text).replace('"', '""') + '"'


def _one_line(text: str) -> str:
    return " ".join(text.split())
