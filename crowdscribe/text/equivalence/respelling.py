"""Makes texts of the same speech agree on how each thing is spelled.

>>> texts = [["he", "doesn't"], ["he", "doesnt"], ["he", "does", "not"], ["he", "does"]]
>>> [" ".join(respelled(*each)) for each in zip(texts, agree(texts, "en").respellings)]
["he doesn't", "he doesn't", "he doesn't", 'he does']
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Levenshtein

from crowdscribe.text.equivalence.quantities import number_words
from crowdscribe.text.equivalence.stretches import (
    Compound,
    Contraction,
    Spelling,
    Words,
    compound_spellings,
    compounds_in,
    contraction_spellings,
    may_contract_apart,
    may_spell_numbers_apart,
    number_spellings,
)
from crowdscribe.text.languages import MIXED
from crowdscribe.text.words import Attached

Word = TypeVar("Word")

_NEAR = 4  # words, or seconds
_LONGEST_PART = 40  # letters, of a compound
_SHORT_VOTE = 0.5


class Respelling(NamedTuple):
    start: int
    stop: int
    words: tuple[str, ...]


class _Use(NamedTuple):
    """One text's spelling of a thing."""

    text: int
    spelling: Spelling
    words: tuple[str, ...]


class Variants(NamedTuple):
    """The ways in which a clip's answers spell a compound or a contraction."""

    wordings: frozenset[tuple[str, ...]]
    equal: bool  # "I'm" and "I am" are, but "a way" and "away" may not be


class Agreement(NamedTuple):
    respellings: list[list[Respelling]]  # for each text
    variants: list[Variants]


def agree(answers: Sequence[Words], language: str) -> Agreement:
    """What each answer must change to have the commonest spelling of each thing, place by place.

    A head count is a poor judge of "a way" against "away", or of "he's" against "he is". Unless a
    rival could gain from their split, they stay as `variants` for the vote to choose between.
    """
    variants: dict[Variants, None] = {}

    def choose(uses: list[_Use]) -> _Use | None:
        meaning, wordings = uses[0].spelling.meaning, frozenset(use.words for use in uses)
        compound = isinstance(meaning, Compound)
        if compound or (isinstance(meaning, Contraction) and "not" not in meaning.words):
            variants[Variants(wordings, not compound)] = None
            hyphenated = any(isinstance(use.words[-1], Attached) for use in uses)
            if not hyphenated and not _has_a_rival(answers, uses):
                return None
        # People who heard two words type a contraction more often than the other way round.
        return max(uses, key=_by_votes(uses, brief=not isinstance(meaning, Contraction)))

    return Agreement(_Texts(answers, language).respellings(choose), list(variants))


def agree_in_time(
    typing: Sequence[Words], times: Sequence[Sequence[float]], language: str
) -> list[list[Respelling]]:
    """As `agree`, for people who each type a part. On a tie, less to read is better."""
    return _Texts(typing, language, times).respellings(
        lambda uses: max(uses, key=_by_votes(uses, brief=True))
    )


def as_spelled_in(reference: Words, hypothesis: Words, language: str) -> list[str]:
    """`hypothesis`, with the reference's spelling wherever the two surely say the same."""
    _, changes = _Texts([reference, hypothesis], language, strict=True).respellings(
        lambda uses: min(uses, key=lambda use: use.text)
    )
    return respelled(hypothesis, changes)


def respelled(words: Words, changes: Iterable[Respelling]) -> list[str]:
    return respelled_as(words, changes, lambda _, new: new)


def respelled_as(
    words: Sequence[Word],
    changes: Iterable[Respelling],
    remake: Callable[[Sequence[Word], Words], Iterable[Word]],
) -> list[Word]:
    """For words that carry more than their text. `remake` gets the old ones and the new text."""
    result: list[Word] = []
    done = 0
    for start, stop, new in changes:
        result += [*words[done:start], *remake(words[start:stop], new)]
        done = stop
    return [*result, *words[done:]]


@dataclass(frozen=True)
class _Texts:
    _texts: Sequence[Words]
    _language: str
    _times: Sequence[Sequence[float]] | None = None  # without them, aligning finds the places
    strict: bool = False

    def respellings(self, choose: Callable[[list[_Use]], _Use | None]) -> list[list[Respelling]]:
        changes: list[list[Respelling]] = [[] for _ in self._texts]
        settled: set[tuple[int, int]] = set()  # the text and the place of each word

        def places(use: _Use) -> list[tuple[int, int]]:
            return [(use.text, at) for at in range(use.spelling.start, use.spelling.stop)]

        groups = [group for uses in self._disputed() for group in self._by_place(uses)]
        # The longest first, so that "she isn't" is settled as a whole; then the commonest.
        groups.sort(key=lambda uses: (-max(len(use.words) for use in uses), -len(uses)))
        for group in groups:
            uses = [use for use in group if settled.isdisjoint(places(use))]
            if len({use.words for use in uses}) < 2 or not (winner := choose(uses)):
                continue
            losers = [use for use in uses if use.words != winner.words and _may_change(use, winner)]
            for use in losers:
                changes[use.text].append(Respelling(*use.spelling[:2], winner.words))
            if losers:
                settled.update(place for use in uses for place in places(use))
        return [sorted(own) for own in changes]

    def _disputed(self) -> Iterator[list[_Use]]:
        """All the uses of each thing that has more than one spelling."""
        uses: defaultdict[Hashable, list[_Use]] = defaultdict(list)
        for number, spelling in self._spellings():
            words = tuple(self._texts[number][spelling.start : spelling.stop])
            uses[spelling.meaning].append(_Use(number, spelling, words))
        return (own for own in uses.values() if len({use.words for use in own}) > 1)

    def _spellings(self) -> Iterator[tuple[int, Spelling]]:
        vocabulary = set().union(*self._texts)
        known = number_words(self._language)
        finders: list[Callable[[Words], Iterable[Spelling]]] = []
        if compounds := compounds_in(self._texts, vocabulary):
            firsts = {
                word[:length]
                for word in compounds
                for length in range(1, min(len(word), _LONGEST_PART) + 1)
            }
            finders.append(
                lambda words: compound_spellings(
                    words, compounds, firsts, self._language, self.strict
                )
            )
        if may_spell_numbers_apart(vocabulary, known):
            finders.append(lambda words: number_spellings(words, known))
        if self._language in ("en", MIXED) and may_contract_apart(vocabulary):
            finders.append(contraction_spellings)
        for (number, words), find in product(enumerate(self._texts), finders):
            for spelling in find(words):
                yield number, spelling

    def _by_place(self, uses: list[_Use]) -> Iterator[list[_Use]]:
        """Groups with at most one use from each text, the nearest to each other joined first."""
        if self._times is None and len({use.text for use in uses}) == len(uses):
            yield uses
            return
        placed = sorted(
            (self._places[use.text][use.spelling.start], use.text, at)
            for at, use in enumerate(uses)
        )
        gaps = [(placed[at][0] - placed[at - 1][0], at) for at in range(1, len(placed))]
        starts, stops = list(range(len(placed))), list(range(1, len(placed) + 1))
        for gap, at in sorted(gaps):
            start, stop = starts[at - 1], stops[at]
            if gap <= _NEAR and len({text for _, text, _ in placed[start:stop]}) == stop - start:
                starts[stop - 1], stops[start] = start, stop
        start = 0
        while start < len(placed):
            yield [uses[at] for _, _, at in placed[start : stops[start]]]
            start = stops[start]

    @cached_property
    def _places(self) -> Sequence[Sequence[float]]:
        return self._times or [places_in(self._texts[0], words) for words in self._texts]


def _has_a_rival(answers: Sequence[Words], uses: list[_Use]) -> bool:
    """Whether enough of the other answers share another word to win from a split vote."""
    users = {use.text for use in uses}
    theirs = set().union(*(answers[text] for text in users))
    others = (set(words) - theirs for text, words in enumerate(answers) if text not in users)
    rival = max(Counter(chain.from_iterable(others)).values(), default=0)
    return rival > 1 and len(uses) >= rival >= max(Counter(use.words for use in uses).values())


def _by_votes(uses: list[_Use], brief: bool) -> Callable[[_Use], tuple[float, ...]]:
    """Ranks spellings. One that lacks its apostrophe votes for the one that has it."""
    votes: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for use in uses:
        short, loose = use.spelling.short, use.spelling.loose
        votes[_bare(use.words)] += (0 if loose else _SHORT_VOTE) if short else 1
    return lambda use: (
        votes[_bare(use.words)],
        not use.spelling.short,
        -len(use.words) if brief else len(use.words),
        use.words != _bare(use.words),
        -use.text,
    )


def _may_change(use: _Use, winner: _Use) -> bool:
    """The digit 1 may be "un" or "una", but those two are not the same."""
    return not use.spelling.loose or use.spelling.short != winner.spelling.short


def _bare(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word.replace("'", "") for word in words)


def places_in(first: Words, words: Words) -> list[float]:
    """For each word, about where it stands in `first`."""
    places: list[float] = []
    for edit in Levenshtein.opcodes(first, words):
        length, faced = edit.dest_end - edit.dest_start, edit.src_end - edit.src_start
        places += (edit.src_start + faced * step / length for step in range(length))
    return places
