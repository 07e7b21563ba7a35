"""Hearing a stream with a model that takes whole clips: each second, it rereads the last five."""

from collections.abc import Sequence

import numpy as np

from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds
from crowdscribe.engines.interface import DraftingModel, PartialHypothesis
from crowdscribe.engines.neural.settling import Reading, Settling
from crowdscribe.engines.steering import with_glossary

STEP: Seconds = 1
WINDOW: Seconds = 5
_LONGEST: Seconds = 24  # of a window, when sound has piled up
_BREAK: Seconds = 0.2  # a block this far from the last one's end does not continue it


class NeuralListener:
    """Given more sound at once, it reads less often: at best a fifth of the work."""

    def __init__(self, model: DraftingModel) -> None:
        self._model, self._recogniser = model, model.recogniser()
        self._sound: Samples = np.zeros(0, np.int16)
        self._recogniser.recognise(self._sound)  # which loads the model
        self._end: Seconds = 0
        self._unread = 0  # samples
        self._settling = Settling()

    def steer(self, terms: Sequence[str]) -> None:
        self._recogniser = with_glossary(self._model, self._model.recogniser(), terms)

    def hear(self, start: Seconds, samples: Samples) -> PartialHypothesis:
        settled = self.finish().settled if abs(start - self._end) > _BREAK else []
        self._end, most = start, round((_LONGEST - WINDOW) * SAMPLE_RATE)
        for at in range(0, len(samples), most):
            piece = samples[at : at + most]
            self._sound = np.concatenate([self._sound, piece])
            self._end += len(piece) / SAMPLE_RATE
            self._unread += len(piece)
            if self._unread >= 0.99 * STEP * SAMPLE_RATE:
                settled += self._settling.add(self._read())
        return PartialHypothesis(settled, self._settling.tentative, self._settling.until, self._end)

    def finish(self) -> PartialHypothesis:
        settled = self._settling.add(self._read()) if self._unread else []
        settled += self._settling.finish()
        self._sound = self._sound[:0]
        return PartialHypothesis(settled, [], self._end, self._end)

    def _read(self) -> Reading:
        start = self._end - len(self._sound) / SAMPLE_RATE
        words = [
            word._replace(start=round(start + word.start, 2), end=round(start + word.end, 2))
            for word in self._recogniser.recognise(self._sound).words
        ]
        self._sound, self._unread = self._sound[-round((WINDOW - STEP) * SAMPLE_RATE) :], 0
        return Reading(start, self._end, words)
