"""Planting an error: a word that the machine is sure of gives way to one that is much like it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from random import Random
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from crowdscribe.formats.draft import Draft, DraftWord
from crowdscribe.fusion.reviewing.doubts import MOST_OPTIONS, Doubted
from crowdscribe.fusion.reviewing.spelling import cased_like, core, letters, written_words
from crowdscribe.text.equivalence.quantities import number_words
from crowdscribe.text.metrics.scoring import compare_texts
from crowdscribe.text.words import is_unspaced

_SURE = 0.05  # the most doubt on a word that is taken to be right
_SHORTEST_DRAFT = 5  # words
_SHORTEST_WORD = 4  # letters; the small words are hard for careful people to tell apart too
_LEAST_LIKENESS = 0.6
_WORDS_TRIED = 6
_VOCABULARY = 5000


class Plant(NamedTuple):
    at: int  # the place of the draft's word
    decoys: tuple[str, ...]  # the wrong words that may stand for it, the most like it first


def vocabulary_of(drafts: Iterable[Draft]) -> list[str]:
    """The words that decoys are drawn from, in any language. Names are left out."""
    written = (
        core(text)
        for draft in drafts
        for word in draft.words
        for text in (word.text, *(rival for rival, _ in word.rivals))
    )
    counts = Counter(word.lower() for word in written if _is_plain(word))
    return [word for word, _ in counts.most_common(_VOCABULARY)]


def choose_plant(
    doubted: Doubted,
    vocabulary: Sequence[str],
    language: str,
    random: Random,
    avoid: Collection[int] = (),
) -> Plant | None:
    """Of a few sure words, the one with the most plausible decoy. None if no word has any."""
    words = doubted.draft.words
    if len(words) < _SHORTEST_DRAFT:
        return None
    sure = [
        at
        for at, word in enumerate(words)
        if (word.confidence is None or doubted.chances[at] <= _SURE)
        and at not in avoid
        and _is_plain(core(word.text))
    ]
    everything = letters(doubted.draft.text)
    found = [
        (decoys, at)
        for at in random.sample(sure, min(len(sure), _WORDS_TRIED))
        if (decoys := _decoys(words[at], vocabulary, everything))
    ]
    for decoys, at in sorted(found, key=lambda pair: -pair[0][0][1]):
        own = core(words[at].text)
        # Another spelling of the same word is no error, and a number could come back in digits.
        wrong = [word for word, _ in decoys if compare_texts(own, word, language).errors]
        if wrong and not number_words(language).any_numeral([own.lower(), *wrong]):
            return Plant(at, tuple(cased_like(own, word) for word in wrong[: MOST_OPTIONS - 1]))
    return None


def _decoys(word: DraftWord, vocabulary: Sequence[str], everything: str) -> list[tuple[str, float]]:
    """With their likeness. None is anywhere in the draft, so any trace of one can be taken out."""
    own = core(word.text).lower()
    near = process.extract(
        own,
        vocabulary,
        scorer=Levenshtein.normalized_similarity,
        score_cutoff=_LEAST_LIKENESS,
        limit=12,
    )
    rivals = [(core(rival).lower(), 1.0) for rival, _ in word.rivals]
    found: dict[str, tuple[str, float]] = {}
    for decoy, likeness in [*rivals, *((one, likeness) for one, likeness, _ in near)]:
        # A mere ending, as in "walk" and "walked", is too fine a test.
        if _is_plain(decoy) and letters(decoy) not in everything and own not in decoy:
            found.setdefault(letters(decoy), (decoy, likeness))
    return list(found.values())


def _is_plain(word: str) -> bool:
    long_enough = len(word) >= _SHORTEST_WORD or is_unspaced(word)
    return long_enough and word.isalpha() and not word.istitle() and len(written_words(word)) == 1
