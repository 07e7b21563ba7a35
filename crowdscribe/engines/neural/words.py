"""From a reading's tokens to written words, and to the words that nearly won in their place."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import regex

from crowdscribe.audio.samples import Seconds
from crowdscribe.engines.neural.decoding import Step
from crowdscribe.engines.neural.vocabulary import Vocabulary
from crowdscribe.text.words import find_words, is_unspaced

_LEAST_RIVAL = 0.02
_MOST_RIVALS = 3
_MOST_TOKENS = 8  # that follow a rival's first
_HALF_A_LETTER = "\ufffd"
_CLOSING = regex.compile(r"[\p{P}--[\p{Ps}\p{Pi}]]+", regex.V1)


class WrittenWord(NamedTuple):
    text: str  # with its case and punctuation
    steps: list[Step]
    start: Seconds
    end: Seconds

    @property
    def chance(self) -> float:
        return math.prod(step.choice.chance for step in self.steps)


def written_words(steps: Sequence[Step], vocabulary: Vocabulary) -> list[WrittenWord]:
    words: list[WrittenWord] = []
    rest = iter(steps)
    for tokens in _grouped((step.choice.token for step in steps), vocabulary):
        own = list(islice(rest, len(tokens)))
        text = vocabulary.decode(tokens).replace(_HALF_A_LETTER, "")
        if words and not vocabulary.opens_word[tokens[0]] and (marks := _CLOSING.match(text)):
            # Chinese punctuation is spelled in bytes, and so is known only now.
            words[-1], text = (
                words[-1]._replace(text=words[-1].text + marks[0]),
                text[marks.end() :],
            )
        if find_words(text):
            said = [step for step in own if not vocabulary.is_mark[step.choice.token]]
            words.append(WrittenWord(text, own, said[0].start, said[-1].end))
    return words


def rivals(word: WrittenWord, vocabulary: Vocabulary) -> dict[str, float]:
    """By following each likely runner-up to the end of its word."""
    tokens = [step.choice.token for step in word.steps]
    branches, before = [], 1.0
    for at, step in enumerate(word.steps):
        branches += [(before * chance, at, token) for token, chance in step.choice.runners_up]
        before *= step.choice.chance
    found: dict[str, float] = {}
    for chance, at, token in sorted(branches, reverse=True)[:_MOST_RIVALS]:
        if chance < _LEAST_RIVAL:
            break
        if token in vocabulary.special:  # A blank, or the end of the text.
            text = vocabulary.decode(tokens[:at])
        else:
            following = islice(word.steps[at].resume(token), _MOST_TOKENS)
            groups = _grouped(chain(tokens[:at], [token], following), vocabulary)
            text = vocabulary.decode(next(groups))
        if _HALF_A_LETTER not in text and _bare(text) != _bare(word.text):
            text = next((other for other in found if _bare(other) == _bare(text)), text)
            found[text] = found.get(text, 0) + chance
    return found


def _grouped(tokens: Iterable[int], vocabulary: Vocabulary) -> Iterator[list[int]]:
    """A script without spaces is cut wherever a token ends on a whole letter."""
    group: list[int] = []
    for token in tokens:
        text = vocabulary.decode(group)
        if (words := find_words(text)) and not text.endswith(_HALF_A_LETTER):
            unspaced = is_unspaced(words[-1]) or is_unspaced(vocabulary.texts[token])
            if vocabulary.opens_word[token] or (unspaced and not vocabulary.is_mark[token]):
                yield group
                group = []
        group.append(token)
    if group:
        yield group


def _bare(text: str) -> list[str]:
    return find_words(text.lower())
