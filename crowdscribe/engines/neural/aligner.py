"""Scoring and timing a spoken text, by a model that writes with case and punctuation.

The text takes the model's own spelling wherever the two agree, so that only its other words cost.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import torch
from rapidfuzz.distance import Levenshtein

from crowdscribe.engines.interface import AlignedWord, Alignment, Variant
from crowdscribe.engines.neural.decoding import EncodedClip, Forced, Target
from crowdscribe.engines.neural.vocabulary import Vocabulary
from crowdscribe.engines.neural.words import WrittenWord
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.words import is_unspaced

_FRAME = 0.01  # seconds, as `AlignedWord.fit` counts them
_SURE_ANCHOR = 7  # letters in a row that agree; fewer may do so by chance
_TEXTS_AT_ONCE = 16


class Spelled(NamedTuple):
    words: Sequence[str]  # spoken
    targets: list[Target]
    is_own: bool = False  # as the model wrote it


class NeuralAligner:
    def __init__(
        self,
        clip: EncodedClip | None,
        written: Sequence[WrittenWord],
        vocabulary: Vocabulary,
        language: str,
    ) -> None:
        """Nothing can be aligned without a `clip`. `written` is the model's own reading of it."""
        self._clip, self._vocabulary = clip, vocabulary
        spoken = [(word, spoken_words(word.text, language)) for word in written]
        self._written = [word for word, said in spoken if said]
        self._said = [word for _, said in spoken for word in said]
        self._edges = list(accumulate((len(said) for _, said in spoken if said), initial=0))

    def align(self, words: Sequence[str]) -> Alignment | None:
        return self.align_all([words])[0]

    @torch.inference_mode()
    def align_all(self, transcripts: Iterable[Sequence[str]]) -> list[Alignment | None]:
        if self._clip is None:
            return [None for _ in transcripts]
        found: list[Alignment | None] = []
        spellings = (list(self.spelled(words)) for words in transcripts)
        while group := list(islice(spellings, _TEXTS_AT_ONCE)):
            texts = [[target for one in own for target in one.targets] for own in group]
            for own, forced in zip(group, self._clip.force(texts), strict=True):
                found.append(forced and self._alignment(own, forced))
        return found

    def variant_gains(
        self, words: Sequence[str], variants: Sequence[Variant]
    ) -> list[float | None]:
        changed = ([*words[:start], *own, *words[stop:]] for start, stop, own in variants)
        base, *others = self.align_all([words, *changed])
        return [
            one.log_likelihood - base.log_likelihood if base and one else None for one in others
        ]

    def spelled(self, words: Sequence[str]) -> Iterator[Spelled]:
        done = next_written = 0
        for block in Levenshtein.editops(self._said, words).as_matching_blocks():
            sure = sum(map(len, words[block.b : block.b + block.size])) >= _SURE_ANCHOR
            for at, (start, stop) in enumerate(pairwise(self._edges)):
                if block.a <= start and stop <= block.a + block.size:
                    first = start - block.a + block.b
                    yield from self._others(words[done:first], next_written, at)
                    steps = self._written[at].steps
                    targets = [Target(s.choice.token, s.start if sure else None) for s in steps]
                    yield Spelled(self._said[start:stop], targets, is_own=True)
                    done, next_written = first + stop - start, at + 1
        yield from self._others(words[done:], next_written, len(self._written))

    def _others(self, words: Sequence[str], start: int, stop: int) -> Iterator[Spelled]:
        """In place of the written words [start:stop], whose capital and closing mark they keep."""
        replaced = self._written[start:stop]
        for at, word in enumerate(words):
            faced = replaced[at].text if at < len(replaced) else ""
            opens = (start == 0 and at == 0) or word.partition("'")[0] == "i"
            if opens or (faced.istitle() and faced.partition("'")[0] != "I"):
                word = word.capitalize()
            tokens = self._vocabulary.encode(word, spaced=not is_unspaced(word))
            if replaced and at == len(words) - 1:
                last = replaced[-1].steps[-1].choice.token
                tokens += [last] * self._vocabulary.is_mark[last]
            yield Spelled(words[at : at + 1], [Target(token, None) for token in tokens])

    def _alignment(self, spelled: list[Spelled], forced: Forced) -> Alignment:
        words, log_probs, end = [], [], 0.0
        edges = pairwise(accumulate((len(one.targets) for one in spelled), initial=0))
        for one, (first, stop) in zip(spelled, edges, strict=True):
            places = enumerate(one.targets, first)
            times = [
                forced.times[at] for at, it in places if not self._vocabulary.is_mark[it.token]
            ]
            start, end = (max(times[0][0], end), max(times[-1][1], end)) if times else (end, end)
            log_prob = sum(forced.log_probs[first:stop]) / len(one.words)
            each = (end - start) / len(one.words)
            for at, word in enumerate(one.words):
                begins, fit = start + at * each, log_prob / max(each / _FRAME, 1)
                words.append(AlignedWord(word, round(begins, 2), round(begins + each, 2), fit))
                log_probs.append(log_prob)
        return Alignment(sum(forced.log_probs), tuple(words), (*log_probs, forced.log_probs[-1]))
