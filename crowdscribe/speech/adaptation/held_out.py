"""Compare models on held-out speech without decoding it."""

from collections.abc import Iterable

import numpy as np

from crowdscribe.speech.adaptation.statistics import Utterance, aligned_frames
from crowdscribe.speech.model import SpeechModel
from crowdscribe.speech.senones import SenoneScores

# Neighbouring frames and the streams overlap, so likelihoods overstate the evidence.
_ACOUSTIC_SCALE = np.float32(0.3)
_FRAME_STEP = 3
_BLOCK_FRAMES = 1000


def held_out_fit(model: SpeechModel, utterances: Iterable[Utterance]) -> float:
    """The mean log probability with which the model tells a frame's senone from all others.

    Unlike a likelihood it rewards only differences between sounds, which is what decoding needs,
    and it is comparable between feature transforms. It is -inf if nothing can be aligned.
    """
    total = weight = 0.0
    every_senone = np.arange(model.acoustic.phones.senone_count)
    for utterance in utterances:
        if (aligned := aligned_frames(model, utterance)) is None:
            continue
        sampled = np.arange(0, len(aligned.senones), _FRAME_STEP)
        for start in range(0, len(sampled), _BLOCK_FRAMES):
            frames = sampled[start : start + _BLOCK_FRAMES]
            scores = SenoneScores(model.acoustic, aligned.features[frames])
            scores.compute(every_senone)
            table = _ACOUSTIC_SCALE * (scores.table - scores.table.max(axis=0))
            right = table[aligned.senones[frames], np.arange(len(frames))]
            rivals = np.log(np.exp(np.maximum(table, -60)).sum(axis=0))
            total += float(aligned.weights[frames] @ (right - rivals))
            weight += float(aligned.weights[frames].sum())
    return total / weight if weight else -np.inf
