"""Steering any recogniser to a glossary's terms: the sound judges each one that is near."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from crowdscribe.audio.samples import Samples
from crowdscribe.engines.interface import (
    Aligner,
    DraftingModel,
    HeardWord,
    Hypothesis,
    Recogniser,
    Variant,
)
from crowdscribe.text.glossary import EVERYDAY, KNOWN, Glossary, Near, glossary_of, is_inflection
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.spelling import respelled_as
from crowdscribe.text.words import join_words

# Of `Proposal.features`. `python -m benchmarks.speech.glossary CORPORA WORK fit` finds them.
WEIGHTS = (0.79, 4.46, 11.66, -2.57, -1.15, 0.67, -1.84, 0.14)
_MORE_WORDS = 2  # that a term may have been heard as
_SURE = 0.99  # of everyday words, which are then left alone
_BELIEVED = 0.5  # of one everyday word. Replacing those made as many errors as it mended.
_TERMS_A_PLACE, _PROPOSALS_A_WORD = 3, 1
_SAME_SOUND = 0.9
_WORST_GAIN = -40  # nats


class Proposal(NamedTuple):
    """A term in place of some written words."""

    places: range
    term: Near
    commonness: float  # of those words
    confidence: float
    is_inflection: bool
    gain: float = 0  # by the sound, in nats

    @property
    def features(self) -> list[float]:
        gain = math.asinh(min(self.gain, 0) / 4)
        doubt = math.log(1.01 - self.confidence)
        same = self.term.closeness == 1
        others = [self.commonness, doubt, self.is_inflection, len(self.places) > 1]
        return [1, gain, self.term.closeness, same, *others]

    @property
    def chance(self) -> float:
        if self.term.closeness == 1 and self.commonness < KNOWN and not self.is_inflection:
            return _SAME_SOUND  # The model cannot hear a spelling, however sure of one it is.
        return 1 / (1 + math.exp(-sum(map(math.prod, zip(WEIGHTS, self.features, strict=True)))))


class SteeredRecogniser:
    def __init__(self, model: DraftingModel, recogniser: Recogniser, glossary: Glossary) -> None:
        self._model, self._recogniser, self._glossary = model, recogniser, glossary

    def recognise(self, clip: Samples) -> Hypothesis:
        heard = self._recogniser.recognise(clip)
        found = proposals(heard.words, self._glossary)
        if found:
            found = judged(found, heard.words, self._model.aligner(clip), heard.language)
        return heard._replace(words=steered(heard.words, found, self._glossary))


def with_glossary(model: DraftingModel, recogniser: Recogniser, terms: Sequence[str]) -> Recogniser:
    if not terms:
        return recogniser
    return SteeredRecogniser(model, recogniser, glossary_of(tuple(terms), model.language))


def proposals(words: Sequence[HeardWord], glossary: Glossary) -> list[Proposal]:
    """The likeliest. A word that is a term, or a part of one, stays as it is."""
    said = [tuple(spoken_words(one.word, glossary.language)) for one in words]
    source = [at for at, own in enumerate(said) for _ in own]
    places = glossary.places([word for own in said for word in own])
    settled = {source[at] for place in places for at in place}
    found = []
    for start in range(len(words)):
        for stop in range(start + 1, min(start + glossary.longest + _MORE_WORDS, len(words)) + 1):
            if stop - 1 in settled or not said[stop - 1]:
                break
            own = sum(said[start:stop], ())
            commonness = glossary.commonness(own)
            confidence = min(one.confidence or 0.5 for one in words[start:stop])
            if len(own) == 1 and commonness >= EVERYDAY and confidence > _BELIEVED:
                continue
            # Words that are sure may yet be a term with its spaces elsewhere.
            least = 1 if commonness >= EVERYDAY and confidence >= _SURE else 0
            found += [
                Proposal(
                    range(start, stop), one, commonness, confidence, is_inflection(own, one[0])
                )
                for one in glossary.near(own)[:_TERMS_A_PLACE]
                if one.closeness >= least
            ]
    found = [one for one in found if one.chance >= 0.5]  # The sound can only lower it.
    found = [one for one in found if not any(_fits_better(other, one) for other in found)]
    found.sort(key=lambda one: (-one.chance, -one.term.closeness))
    return found[: _PROPOSALS_A_WORD * len(words) + _TERMS_A_PLACE]


def _fits_better(one: Proposal, other: Proposal) -> bool:
    """A term takes no neighbour with it, and leaves no piece of itself behind."""
    is_closer = one.term.words == other.term.words and one.term.closeness > other.term.closeness
    return is_closer and not set(one.places).isdisjoint(other.places)


def judged(
    found: Sequence[Proposal], words: Sequence[HeardWord], aligner: Aligner, language: str
) -> list[Proposal]:
    said = [spoken_words(one.word, language) for one in words]
    edges = list(accumulate(map(len, said), initial=0))
    variants = [Variant(edges[p.places.start], edges[p.places.stop], p.term.words) for p in found]
    gains = aligner.variant_gains([word for own in said for word in own], variants)
    return [
        one._replace(gain=_WORST_GAIN if gain is None else max(gain, _WORST_GAIN))
        for one, gain in zip(found, gains, strict=True)
    ]


def steered(
    words: Sequence[HeardWord], found: Sequence[Proposal], glossary: Glossary
) -> list[HeardWord]:
    chosen: dict[int, Proposal] = {}  # by each of its places
    for one in sorted(found, key=lambda one: -one.chance):
        if one.chance > 0.5 and chosen.keys().isdisjoint(one.places):
            chosen |= dict.fromkeys(one.places, one)
    result: list[HeardWord] = []
    for at, word in enumerate(words):
        if at not in chosen:
            result.append(word)
        elif at == (one := chosen[at]).places.start:
            own = words[at : one.places.stop]
            result += _in_place_of(own, glossary.spellings[one.term.words], one.chance)
    return list(_spelled(result, glossary))


def _in_place_of(words: Sequence[HeardWord], spelling: str, chance: float) -> Iterator[HeardWord]:
    """What was heard stays as a rival, where it was one word."""
    heard = join_words(one.word for one in words)
    parts, start = respelled_as(heard, spelling).split(), words[0].start
    each = (words[-1].end - start) / len(parts)
    for at, part in enumerate(parts):
        rivals = {heard: round(1 - chance, 4)} if len(parts) == 1 else {}
        times = round(start + at * each, 2), round(start + (at + 1) * each, 2)
        yield HeardWord(*times, part, rivals | {part: round(chance, 4)})


def _spelled(words: Sequence[HeardWord], glossary: Glossary) -> Iterator[HeardWord]:
    """Terms that were heard rightly take the glossary's capitals and hyphens."""
    said = [spoken_words(one.word, glossary.language) for one in words]
    edges = list(accumulate(map(len, said), initial=0))
    spoken, done = [word for own in said for word in own], 0
    for place in glossary.places(spoken):
        term = tuple(spoken[place.start : place.stop])
        if place.start in edges and place.stop in edges and glossary.stands_out(term):
            start, stop = edges.index(place.start), edges.index(place.stop)
            own, spelling = words[start:stop], glossary.spellings[term]
            heard = join_words(one.word for one in own)
            if respelled_as(heard, spelling) != heard:
                yield from words[done:start]
                sure = min(one.confidence or 0.5 for one in own)
                for one in _in_place_of(own, spelling, sure):
                    yield one._replace(rivals={one.word: sure})
                done = stop
    yield from words[done:]
