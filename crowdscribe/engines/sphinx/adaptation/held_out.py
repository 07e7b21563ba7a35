"""Compare models on held-out speech without decoding it."""

from collections.abc import Iterable

import numpy as np

from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.sphinx.acoustic.senones import SenoneScores
from crowdscribe.engines.sphinx.adaptation.statistics import aligned_frames
from crowdscribe.engines.sphinx.features import FRAMES_PER_SECOND, cepstra, feature_streams
from crowdscribe.engines.sphinx.model import SphinxModel

# Neighbouring frames and the streams overlap, so likelihoods overstate the evidence.
_ACOUSTIC_SCALE = np.float32(0.5)
_FRAME_STEP = 4
_BLOCK_FRAMES = 500


class HeldOut:
    """The first seconds of some speech, aligned once, so that all models face the same senones."""

    def __init__(self, aligner: SphinxModel, utterances: Iterable[Utterance], seconds: int) -> None:
        self._clips = []
        self._counts = np.zeros(aligner.acoustic.phones.senone_count, np.float32)
        for utterance in utterances:
            if aligned := aligned_frames(aligner, utterance):
                self._clips.append((utterance.sound, aligned.senones, aligned.weights))
                np.add.at(self._counts, aligned.senones, 1)
            if self._counts.sum() >= seconds * FRAMES_PER_SECOND:
                break

    def __len__(self) -> int:
        return len(self._clips)

    def fit(self, model: SphinxModel) -> float:
        """The mean log probability with which the model tells a frame's senone from all others.

        Unlike a likelihood it rewards only differences between sounds, which is what decoding
        needs, and it is comparable between front ends. It is -inf if nothing was aligned.
        """
        clips = [
            (features[::_FRAME_STEP], senones[::_FRAME_STEP], weights[::_FRAME_STEP])
            for sound, senones, weights in self._clips
            if len(features := feature_streams(model.acoustic, cepstra(model, sound)))
            == len(senones)
        ]
        if not clips:
            return -np.inf
        features, senones, weights = map(np.concatenate, zip(*clips, strict=True))
        priors = np.log(self._counts + self._counts.mean())[:, None]
        total = 0.0
        for start in range(0, len(senones), _BLOCK_FRAMES):
            block = slice(start, start + _BLOCK_FRAMES)
            scores = SenoneScores(model.acoustic, features[block])
            scores.compute(np.arange(len(priors)))
            table = _ACOUSTIC_SCALE * scores.table + priors
            table = np.maximum(table - table.max(axis=0), -20)
            right = table[senones[block], np.arange(table.shape[1])]
            total += float(weights[block] @ (right - np.log(np.exp(table).sum(axis=0))))
        return total / max(float(weights.sum()), 1e-9)
