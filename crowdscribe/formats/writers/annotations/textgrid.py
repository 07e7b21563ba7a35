"""Writes one source as Praat's TextGrid."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from crowdscribe.formats.writers.passage import Passage, one_line

Interval = tuple[float, float, str]


def textgrid_lines(passages: Sequence[Passage], seconds: float) -> Iterator[str]:
    """One source's passages, with a tier of utterances and one of words for each speaker."""
    tiers: dict[str, list[Interval]] = defaultdict(list)
    for passage in passages:
        prefix = f"{one_line(passage.speaker)} - " if passage.speaker else ""
        tiers[f"{prefix}utterances"].append((passage.start, passage.end, passage.readable))
        tiers[f"{prefix}words"] += [(word.start, word.end, word.text) for word in passage.words]
    tiers = tiers or {"utterances": []}  # Praat opens no file without a tier.
    end = round(max([seconds, *(passage.end for passage in passages)]), 3)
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
    return '"' + one_line(text).replace('"', '""') + '"'
