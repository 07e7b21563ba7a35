"""Keeps a word-by-word vote from saying what nobody typed.

Slots are voted on one by one, so the winners can be a splice of several answers. That is the point
of ROVER, but a number must win or lose whole, and no splice may have more or fewer negations,
numbers or gaps than every answer that covers its stretch.

>>> rows = [["is", "not", "", "ill"], ["is", "", "never", "ill"]]
>>> without_splices(rows, ["is", "not", "never", "ill"], [[1] * 4] * 2, "en")
['is', 'not', '', 'ill']
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice

from crowdscribe.fusion.meaning.slot_spans import (
    Row,
    Weights,
    merged,
    quantity_spans,
    weightiest,
    words_in,
)
from crowdscribe.text.equivalence.negations import negations
from crowdscribe.text.equivalence.quantities import number_words
from crowdscribe.text.tags import GAP

Meaning = Counter[Hashable]

_NEGATIONS, _NUMBERS = 1, 2  # the keys of their counts in a `Meaning`
# A few agreed words may lie between two places for the same "not", as in "is (not) really (not)".
_ANCHOR_LENGTHS = (1, 3, 8)
_NEGATED_WORDS = 2  # on either side of a negation, among which is the word that it negates
_MOST_SKIPPED = 1  # words, by a typist who goes right through a stretch
_LONGEST_OMISSION = 3  # words; more that are left out whole make a hole, and no other meaning


def bears_meaning(words: Iterable[str], language: str) -> list[bool]:
    """Whether a dispute over each word could matter here."""
    negating, known = negations(language), number_words(language)
    return [
        bool(word)
        and (negating is None or word in negating or word == GAP or known.is_numeral(word))
        for word in words
    ]


def without_splices(
    rows: Sequence[Row],
    winners: Row,
    weights: Weights,
    language: str,
    partial: bool = False,
) -> list[str]:
    """`partial` rows may each cover only a part."""
    if not partial and winners in rows and not number_words(language).any_numeral(winners):
        return list(winners)  # It is no splice.
    table = _Table(rows, list(winners), weights, language, partial)
    if not partial:  # Someone who stops after "twenty" has not voted against "twenty five".
        table.vote_on_whole_quantities()
    if table.chosen in rows and not partial:
        return table.chosen
    table.keep_negations_with_their_words()
    for length in _ANCHOR_LENGTHS[: 2 if partial else None]:
        for stretch in table.stretches(length):
            table.mend(stretch)
    if not partial:
        table.restore_what_all_have()
    return table.chosen


class _Table:
    def __init__(
        self, rows: Sequence[Row], chosen: list[str], weights: Weights, language: str, partial: bool
    ) -> None:
        self._partial = partial
        self._rows, self.chosen, self._weights = rows, chosen, weights
        self._negating, self._known = negations(language), number_words(language)
        self._columns = list(zip(*rows, strict=True))
        self._typed_quantities = [
            (row, span) for row in rows for span in quantity_spans(row, self._known)
        ]
        typed = (span for _, span in self._typed_quantities)
        self._quantities = merged([*typed, *quantity_spans(chosen, self._known)])

    def vote_on_whole_quantities(self) -> None:
        for span in self._quantities:
            own = words_in(self.chosen, span)
            voters = [at for at, row in enumerate(self._rows) if words_in(row, span)]
            if len(span) > 1 and voters and self._known.any_numeral(own):
                best = weightiest(self._rows, self._weights, voters, span, words_in, own)
                if words_in(best, span) != own:
                    self.chosen[span.start : span.stop] = best[span.start : span.stop]

    def keep_negations_with_their_words(self) -> None:
        """The answers "not possible" and "impossible" must not give "not impossible".

        Around a disputed negation, words come only from the answers that are on the winning side.
        """
        negating = self._negating or frozenset()

        def side(row: Row, span: range) -> int:
            return sum(word in negating for word in words_in(row, span))

        slots = [at for at in self._disputed if not negating.isdisjoint(self._columns[at])]
        for span in merged(map(self._around, slots)):
            own, voters = words_in(self.chosen, span), self._witnesses(span)
            allies = [at for at in voters if side(self._rows[at], span) == side(self.chosen, span)]
            theirs = {word for at in allies for word in words_in(self._rows[at], span)}
            typed = {word for at in voters for word in words_in(self._rows[at], span)}
            if (typed - theirs) & set(own):
                voters = allies if theirs else voters
                best = weightiest(self._rows, self._weights, voters, span, words_in, own)
                self.chosen[span.start : span.stop] = best[span.start : span.stop]

    def _around(self, slot: int) -> range:
        """Up to the next chosen word beyond those that a negation here could bear on."""

        def edge(slots: range) -> int:
            return next(
                islice(filter(self.chosen.__getitem__, slots), _NEGATED_WORDS, None), slots.stop
            )

        return range(edge(range(slot - 1, -1, -1)) + 1, edge(range(slot + 1, len(self.chosen))))

    def stretches(self, anchor_length: int) -> Iterator[range]:
        """The disputed slots that bear meaning, out to so many agreed words on either side."""
        stop = 0
        for slot in self._disputed:
            if slot >= stop:
                start = self._edge(range(slot - 1, -1, -1), anchor_length, -1) + 1
                stop = self._edge(
                    range(slot + 1, len(self.chosen)), anchor_length, len(self.chosen)
                )
                yield range(start, stop)

    def mend(self, stretch: range) -> None:
        witnesses = self._witnesses(stretch)
        wordings = {words_in(self._rows[at], stretch) for at in witnesses}
        own = words_in(self.chosen, stretch)
        if own in wordings or not wordings:
            return
        at_an_end = stretch.start == 0 or stretch.stop == len(self.chosen)
        if self._partial and not own and (at_an_end or min(map(len, wordings)) > _LONGEST_OMISSION):
            return
        if self._meaning(own) in (self._meaning(wording) for wording in wordings):
            return
        least, most = _bounds(map(self._meaning, wordings))
        self._bring_within(stretch, witnesses, least, most)

    def restore_what_all_have(self) -> None:
        """Wherever the alignment put it."""
        everything = range(len(self.chosen))
        witnesses = [at for at, row in enumerate(self._rows) if any(row)]
        if not any(self.chosen):
            return
        own = self._meaning(words_in(self.chosen, everything))
        lacking: set[Hashable] | None = None
        for at in witnesses:
            meaning = self._meaning(words_in(self._rows[at], everything))
            if not (lacking := (meaning.keys() - own.keys()) & (lacking or meaning.keys())):
                return
        self._bring_within(everything, witnesses, Counter(lacking), None)

    def _bring_within(
        self, stretch: range, witnesses: list[int], least: Meaning, most: Meaning | None
    ) -> None:
        """Take as little as will do from the answer whose meaning has the most weight."""

        def excess(row: Row) -> int:
            own = self._meaning(words_in(row, stretch))
            return (least - own).total() + (0 if most is None else (own - most).total())

        def meaning(row: Row, span: range) -> Hashable:
            return frozenset(self._meaning(words_in(row, span)).items())

        if not (wrong := excess(self.chosen)):
            return
        standing = meaning(self.chosen, stretch)
        donor = weightiest(self._rows, self._weights, witnesses, stretch, meaning, standing)
        differing = [slot for slot in stretch if donor[slot] or self.chosen[slot]]
        for differs, slots in groupby(differing, lambda slot: donor[slot] != self.chosen[slot]):
            if differs and not self._marked.isdisjoint(run := list(slots)):
                trial = self.chosen[:]
                trial[run[0] : run[-1] + 1] = donor[run[0] : run[-1] + 1]
                if (left := excess(trial)) < wrong:
                    self.chosen, wrong = trial, left
                if not wrong:
                    return
        self.chosen[stretch.start : stretch.stop] = donor[stretch.start : stretch.stop]

    def _witnesses(self, stretch: range) -> list[int]:
        """Those who typed the words on both sides. Someone who stopped short denies nothing."""
        sides = [slot for slot in (stretch.start - 1, stretch.stop) if 0 <= slot < len(self.chosen)]
        near = range(max(stretch.start - 1, 0), stretch.stop + 1)
        rows = list(enumerate(self._rows))
        present = [at for at, row in rows if words_in(row, near) or not words_in(self.chosen, near)]
        covering = [at for at in present if all(self._rows[at][slot] for slot in sides)]
        if not self._partial:
            return covering or present
        # Nor does someone who rested in between.
        return [at for at in covering if self._skipped(self._rows[at], stretch) <= _MOST_SKIPPED]

    def _skipped(self, row: Row, stretch: range) -> int:
        """The chosen words that it lacks, but for those that are joined to a number of its own."""
        own = {slot for span in self._quantities if words_in(row, span) for slot in span}
        return sum(
            bool(self.chosen[slot]) and not row[slot] and slot not in own for slot in stretch
        )

    def _edge(self, slots: range, anchor_length: int, end: int) -> int:
        """The first of so many slots in a row whose word nobody disputes."""
        anchors: list[int] = []
        for slot in slots:
            word = self.chosen[slot]
            if slot in self._marked or not {"", word}.issuperset(self._columns[slot]):
                anchors = []
            elif word:
                anchors.append(slot)
                if len(anchors) == anchor_length:
                    return anchors[0]
        return end

    @cached_property
    def _marked(self) -> set[int]:
        """The slots that bear meaning."""
        slots = {slot for span in self._quantities for slot in span}
        if self._negating is None:
            return slots | {at for at, column in enumerate(self._columns) if len(set(column)) > 1}
        words = self._negating | {GAP}
        return slots | {
            at for at, column in enumerate(self._columns) if not words.isdisjoint(column)
        }

    @cached_property
    def _counted(self) -> set[str]:
        """Gaps, and the parts of quantities: a stray "minus" or "mg" is no quantity by itself."""
        parts = {word for row, span in self._typed_quantities for word in words_in(row, span)}
        return {GAP, *parts} - self._known.links - {"a"}

    @cached_property
    def _disputed(self) -> list[int]:
        return sorted(at for at in self._marked if len({self.chosen[at], *self._columns[at]}) > 1)

    def _meaning(self, words: tuple[str, ...]) -> Meaning:
        """Where a language's negations are not known, any word could be one."""
        meaning: Meaning = Counter()
        for places in self._known.quantities(words):
            meaning.update([_NUMBERS, words[places.start : places.stop]])
        if self._negating is None:
            meaning.update(words)
        else:
            meaning.update(_NEGATIONS for word in words if word in self._negating)
            meaning.update(word for word in words if word in self._counted)
        return meaning


def _bounds(meanings: Iterable[Meaning]) -> tuple[Meaning, Meaning]:
    least, *others = meanings
    most = least
    for other in others:
        least, most = least & other, most | other
    return least, most
