"""After the vote, a glossary's terms win over their near misses, and give their spelling.

>>> from crowdscribe import fuse
>>> typed = ["She takes Zarelto.", "she takes zarelto", "She takes xarelto"]
>>> rows = [("visit", f"worker {at}", text) for at, text in enumerate(typed)]
>>> fuse(rows, glossary=["Xarelto"])["visit"].readable
'She takes Xarelto.'
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, compress, count, repeat
from typing import NamedTuple

from crowdscribe.fusion.consensus import Consensus, Slot
from crowdscribe.fusion.meaning.slot_spans import Row, words_in
from crowdscribe.text.equivalence.negations import negations
from crowdscribe.text.equivalence.quantities import number_words
from crowdscribe.text.glossary import (
    EVERYDAY,
    KNOWN,
    NEAR,
    RARE,
    Glossary,
    closeness,
    glossary_of,
    is_inflection,
)
from crowdscribe.text.spelling import with_spellings
from crowdscribe.text.tags import is_tag, speech
from crowdscribe.text.words import join_words

_ALIKE = 0.8  # for a term that nobody typed
_BACKING = 0.25  # the share of answers that must have typed it, to beat a word in ordinary use
_SURE = 0.9  # the least confidence in a term that has won


class Claim(NamedTuple):
    """A term's, to some slots."""

    closeness: float
    span: range
    term: tuple[str, ...]


def with_terms(fused: dict[str, Consensus], spellings: Sequence[str]) -> dict[str, Consensus]:
    if not (terms := tuple(spellings)):
        return fused
    return {clip: _with_terms(one, glossary_of(terms, one.language)) for clip, one in fused.items()}


def _with_terms(consensus: Consensus, glossary: Glossary) -> Consensus:
    winners = [slot.winner or "" for slot in consensus.slots]
    standing = dict(_terms_in(winners, glossary))
    won = _upheld(_rows(consensus.slots), winners, standing, glossary)
    spelled = {span: term for span, term in standing.items() if glossary.stands_out(term)} | won
    if not spelled:
        return consensus
    slots, gained = list(consensus.slots), 0.0
    for span in sorted(won, key=lambda span: -span.start):
        old = slots[span.start : span.stop]
        slots[span.start : span.stop] = new = _won_by(won[span], old)
        gained += sum(a.confidence - b.confidence for a, b in zip(new, old, strict=False))
    before = list(accumulate(map(bool, winners), initial=0))
    places = {
        range(before[span.start], before[span.stop]): glossary.spellings[term]
        for span, term in spelled.items()
    }
    errors = max(consensus.expected_errors - gained, 0)
    share = min(errors / consensus.expected_errors, 1) if consensus.expected_errors else 1
    return replace(
        consensus,
        text=join_words(speech([slot.winner or "" for slot in slots])),
        readable=with_spellings(consensus.readable, places, consensus.language),
        confidence=round(1 - consensus.expected_wer * share, 4),
        expected_errors=errors,
        slots=tuple(slots),
    )


def _rows(slots: Sequence[Slot]) -> list[Row]:
    columns = ((*slot.words, slot.drafted) for slot in slots)
    return [[word or "" for word in row] for row in zip(*columns, strict=True)]


def _upheld(
    rows: Sequence[Row], winners: Row, standing: Iterable[range], glossary: Glossary
) -> dict[range, tuple[str, ...]]:
    """Where two terms claim a slot, or one has won it, the vote stands."""
    claims = [*_typed_claims(rows, winners, glossary), *_untyped_claims(rows, winners, glossary)]
    claimants = defaultdict(set)
    for _, span, term in claims:
        for at in span:
            claimants[at].add(term)
    taken = {at for span in standing for at in span}
    taken |= {at for at, terms in claimants.items() if len(terms) > 1}
    won = {}
    for _, span, term in sorted(claims, key=lambda one: (-one.closeness, one.span.start)):
        if taken.isdisjoint(span):
            taken.update(span)
            won[span] = term
    return won


def _terms_in(row: Row, glossary: Glossary) -> Iterator[tuple[range, tuple[str, ...]]]:
    slots, words = list(compress(count(), row)), tuple(filter(None, row))
    for place in glossary.places(words):
        yield range(slots[place.start], slots[place.stop - 1] + 1), words[place.start : place.stop]


def _typed_claims(rows: Sequence[Row], winners: Row, glossary: Glossary) -> Iterator[Claim]:
    """Someone typed the term, and the winners there are near to it."""
    for row in rows:
        for span, term in _terms_in(row, glossary):
            fits = [
                (closeness(won, term), wider)
                for wider in _widenings(span, row)
                if (won := words_in(winners, wider)) and _may_give_way(won, term, glossary)
            ]
            if not fits or words_in(winners, span) == term:
                continue
            close, wider = max(fits, key=lambda fit: (fit[0], -len(fit[1])))
            commonness = glossary.commonness(words_in(winners, wider))
            backing = sum(words_in(other, wider) == term for other in rows)
            if commonness < EVERYDAY:
                holds = close >= NEAR and (commonness < RARE or backing >= _BACKING * len(rows))
            else:  # People who agree on an everyday word are right, but for a name's spelling.
                holds = close == 1 and not glossary.spellings[term].islower()
            if holds:
                yield Claim(close, wider, term)


def _widenings(span: range, row: Row) -> Iterator[range]:
    """A term may have been typed as more words than it has."""
    start, stop = span.start, span.stop
    while start and not row[start - 1] and span.start - start < 2:
        start -= 1
    while stop < len(row) and not row[stop] and stop - span.stop < 2:
        stop += 1
    for first in range(start, span.start + 1):
        yield from (range(first, last) for last in range(span.stop, stop + 1))


def _untyped_claims(rows: Sequence[Row], winners: Row, glossary: Glossary) -> Iterator[Claim]:
    """A rare winner that sounds as the term does, or one person's guess that is no known word."""
    for at, word in enumerate(winners):
        if word and (commonness := glossary.commonness([word])) < RARE and not is_tag(word):
            is_guess = commonness < KNOWN and sum(row[at] == word for row in rows) == 1
            least = _ALIKE if is_guess else 1
            for term, close in glossary.near((word,)):
                if close >= least and _may_give_way((word,), term, glossary):
                    yield Claim(close, range(at, at + 1), term)


def _may_give_way(won: Sequence[str], term: Sequence[str], glossary: Glossary) -> bool:
    """A tag, a negation or a number is never a near miss."""
    negating, numbers = negations(glossary.language) or (), number_words(glossary.language)
    lost = (word for word in won if word not in term)
    kept = (is_tag(word) or word in negating or numbers.is_numeral(word) for word in lost)
    return not (is_inflection(won, term) or any(kept))


def _won_by(term: Sequence[str], slots: Sequence[Slot]) -> list[Slot]:
    """With more slots, where the term has more words than these."""
    nobody = Slot((None,) * len(slots[0].words), None, _SURE, ())
    slots = [*slots, *[nobody] * (len(term) - len(slots))]
    own = next((row for row in _rows(slots) if [*filter(None, row)] == [*term]), term)
    won = []
    for slot, word in zip(slots, chain((one or None for one in own), repeat(None)), strict=False):
        if word != slot.winner:
            others = [(slot.winner, slot.confidence), *slot.rivals]
            rivals = [(one, round(p * (1 - _SURE), 4)) for one, p in others if one != word]
            slot = slot._replace(winner=word, confidence=_SURE, rivals=tuple(rivals))
        won.append(slot)
    return won
