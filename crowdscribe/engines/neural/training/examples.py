"""What a model is to write for a clip: people's words, in the model's own style.

People type few marks and capitals. Where they agree with the model, the target is what the model
wrote, marks and all. Around the words that they mended, any mark and either case will do.
"""

from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor

from crowdscribe.audio.samples import Seconds
from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.neural.aligner import NeuralAligner
from crowdscribe.engines.neural.recogniser import Heard
from crowdscribe.engines.neural.vocabulary import Vocabulary


class Example(NamedTuple):
    """`weights` and `free` have one more entry, for the end of the text."""

    tokens: list[int]
    starts: list[Seconds | None]  # by the base model; a mark has none
    weights: list[float]
    free: list[bool]  # of case, and of a mark before it


def example_of(
    utterance: Utterance, heard: Heard, vocabulary: Vocabulary, language: str
) -> Example | None:
    """None for a text that could not have been said in the time."""
    aligner = NeuralAligner(heard.clip, heard.words, vocabulary, language)
    spelled = list(aligner.spelled(utterance.words))
    targets = [target for one in spelled for target in one.targets]
    if not targets or (forced := heard.clip.force([targets])[0]) is None:
        return None
    trust = iter(utterance.weights or [1.0] * len(utterance.words))
    weights, free, unmarked = [], [], False
    for one in spelled:
        weight = fmean(next(trust) for _ in one.words)
        for at, (token, _) in enumerate(one.targets):
            is_mark = vocabulary.is_mark[token]
            weights.append(round(weight, 3))
            free.append(not is_mark and (not one.is_own or (at == 0 and unmarked)))
            unmarked = not (one.is_own or is_mark)
    tokens = [target.token for target in targets]
    starts = [
        None if vocabulary.is_mark[token] else round(start, 2)
        for token, (start, _) in zip(tokens, forced.times, strict=True)
    ]
    return Example(tokens, starts, [*weights, fmean(weights)], [*free, unmarked])


def chances(
    logits: Tensor, tokens: list[int], free: list[bool], vocabulary: Vocabulary, blank: int
) -> tuple[Tensor, Tensor]:
    """Each row's probability of its token, and of `blank`."""
    is_free = torch.tensor(free, device=logits.device)
    bias = torch.stack([torch.zeros_like(vocabulary.without_marks), vocabulary.without_marks])
    probabilities = (logits + bias[is_free.long()]).softmax(1)
    twins = map(vocabulary.twin, tokens)
    rows = [(token, twin, blank) for token, twin in zip(tokens, twins, strict=True)]
    wanted = torch.tensor(rows, device=logits.device)
    own, twin, of_blank = probabilities.gather(1, wanted).unbind(1)
    return own + twin * (is_free & (wanted[:, 0] != wanted[:, 1])), of_blank
