"""What the two families have in common: a clip is encoded once, then read or given texts."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from crowdscribe.audio.samples import Samples, Seconds
from crowdscribe.engines.neural.vocabulary import Vocabulary

_RUNNERS_UP = 4


class Choice(NamedTuple):
    """The likeliest token at one step. Chances leave punctuation aside, and case."""

    token: int
    chance: float
    entropy: float  # in nats
    runners_up: list[tuple[int, float]]


class Step(NamedTuple):
    choice: Choice
    start: Seconds
    end: Seconds
    passed_over: float  # the chance of a word, summed over the silences chosen since the last step
    resume: Callable[[int], Iterator[int]]  # the tokens that would have followed another choice


class Reading(NamedTuple):
    steps: list[Step]
    passed_over: float  # after the last step


class Target(NamedTuple):
    """A token of a given text."""

    token: int
    anchor: Seconds | None  # where the model's own reading surely has it


class Forced(NamedTuple):
    """For each token of a text. Punctuation is free, and takes no time."""

    log_probs: list[float]  # given the tokens before, with one more for the end of the text
    times: list[tuple[Seconds, Seconds]]


class EncodedClip(Protocol):
    def read(self) -> Reading: ...

    def force(self, texts: Sequence[Sequence[Target]]) -> list[Forced | None]: ...


class Network(Protocol):
    vocabulary: Vocabulary
    longest: Seconds  # of a clip

    def encode(self, clip: Samples, language: str, onset: Seconds) -> EncodedClip:
        """`onset` is the first sound of a voice."""


def choose(logits: Tensor, vocabulary: Vocabulary) -> Choice:
    token = int(logits.argmax())
    if vocabulary.is_mark[token]:
        return Choice(token, 1, 0, [])
    probabilities = (logits + vocabulary.without_marks).softmax(0)
    chances, tokens = (each.tolist() for each in probabilities.topk(_RUNNERS_UP + 2))
    ranked = list(zip(tokens, chances, strict=True))
    chance = math.fsum(share for other, share in ranked if vocabulary.same(token, other))
    others = [pair for pair in ranked if not vocabulary.same(token, pair[0])]
    entropy = float(torch.special.entr(probabilities).sum())
    return Choice(token, min(chance, 1), entropy, others[:_RUNNERS_UP])


def waveform(clip: Samples) -> Tensor:
    return torch.tensor(clip) / 32_768
