"""Times for a transcript's words, taken from the draft where the two agree."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from crowdscribe.formats.draft import Draft
from crowdscribe.formats.writers.passage import evenly_timed
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.text.normalise import spoken_words

Span = tuple[float, float]

_USUAL_WORD_SECONDS = 0.3
_LEAST_WORD_SECONDS = 0.04


class DraftTimes(NamedTuple):
    spans: list[Span]  # empty if the draft gives no word a time
    agreement: float  # the share of the words that have the draft's own


def times_from_draft(
    words: Sequence[str], draft: Draft, language: str, seconds: float
) -> DraftTimes:
    """`words` are spoken ones. Those that the draft lacks share the time between the others."""
    drafted = spoken_words(draft.text, language)
    timed = _spoken_spans(drafted, draft, language, seconds)
    spans: list[Span | None] = [None] * len(words)
    agreed = 0
    for edit in Levenshtein.opcodes(drafted, words):
        faced = [span for span in timed[edit.src_start : edit.src_end] if span]
        own = slice(edit.dest_start, edit.dest_end)
        if edit.tag in ("equal", "replace"):  # A word that was misheard was still heard then.
            spans[own] = timed[edit.src_start : edit.src_end]
            agreed += len(faced) * (edit.tag == "equal")
    if not any(spans):
        return DraftTimes([], 0)
    return DraftTimes(_filled(words, spans, seconds), agreed / len(words))


def _spoken_spans(
    drafted: list[str], draft: Draft, language: str, seconds: float
) -> list[Span | None]:
    """A written word, such as 1984, may be several spoken ones."""
    spans: list[Span | None] = []
    reached = 0.0
    sources = zip(Drafted(draft).sources(drafted, language), drafted, strict=True)
    for place, pairs in groupby(sources, lambda pair: pair[0]):
        written, own = draft.words[place], [word for _, word in pairs]
        if written.start is None or written.end is None:
            spans += [None] * len(own)
        else:
            start = min(max(written.start, reached), seconds)
            reached = min(max(written.end, start), seconds)
            spans += _spread(own, start, reached)
    return spans


def _filled(words: Sequence[str], spans: list[Span | None], seconds: float) -> list[Span]:
    filled: list[Span] = []
    while len(filled) < len(words):
        first = len(filled)
        if span := spans[first]:
            filled.append(span)
            continue
        stop = next((at for at in range(first, len(words)) if spans[at]), len(words))
        following = spans[stop] if stop < len(words) else None
        start, end = filled[-1][1] if filled else 0, following[0] if following else seconds
        usual = (stop - first) * _USUAL_WORD_SECONDS
        if not filled:
            start = max(start, end - usual)
        elif not following:
            end = min(end, start + usual)
        if end - start < (stop - first) * _LEAST_WORD_SECONDS:  # They share a neighbour's time.
            if filled:
                first, start = first - 1, filled.pop()[0]
            elif following:
                stop, end = stop + 1, following[1]
        filled += _spread(words[first:stop], start, end)
    return filled


def _spread(words: Sequence[str], start: float, end: float) -> list[Span]:
    return [(start + a, start + b) for a, b in evenly_timed(words, end - start)]
