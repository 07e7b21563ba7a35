"""Recognises speech as it arrives, and ends each utterance at a pause."""

from collections.abc import Sequence

import numpy as np

from crowdscribe.audio.files import resample
from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds
from crowdscribe.engines.interface import HeardWord, PartialHypothesis
from crowdscribe.engines.sphinx.decoding import decoded_words, open_decoder
from crowdscribe.engines.sphinx.features import cepstra, is_audible
from crowdscribe.engines.sphinx.lattice import with_rivals
from crowdscribe.engines.sphinx.model import SphinxModel

_PAUSE: Seconds = 0.3
_SHORTEST_UTTERANCE: Seconds = 2
_LONGEST_UTTERANCE: Seconds = 20
_HEARD_AGAIN: Seconds = 1.5  # of an utterance that had to be cut in mid-speech
_FIRST_IMPRESSION: Seconds = 1.5  # of sound, from which the voice's mean cepstrum starts
_BREAK: Seconds = 0.2  # a block this far from the last one's end does not continue it


class SphinxListener:
    def __init__(self, model: SphinxModel) -> None:
        self._model = model
        self._decoder = open_decoder(model)
        self._rate = int(model.acoustic.front_end.number("samprate"))
        self._knows_voice = False
        self._start: Seconds = 0
        self._utterance: Samples = np.zeros(0, np.int16)
        self._decoded = 0

    @property
    def _end(self) -> Seconds:
        return self._start + len(self._utterance) / SAMPLE_RATE

    def hear(self, start: Seconds, samples: Samples) -> PartialHypothesis:
        settled = []
        if abs(start - self._end) > _BREAK:
            settled = self.finish().settled
            self._start = start
        self._utterance = np.concatenate([self._utterance, samples])
        if not (samples.any() or self._decoded):  # Digital silence would be decoded as words.
            self._drop_before(self._end)
        length = self._end - self._start
        if self._knows_voice or length >= _FIRST_IMPRESSION:
            self._decode()
        words = self._words() if self._decoded else []
        silence = self._end - (words[-1].end if words else self._start)
        if length >= _SHORTEST_UTTERANCE and silence >= _PAUSE:
            # The next word may have begun, so the end of the pause is heard again.
            settled += self._settle(self._end - _PAUSE / 2, self._end)
            words = []
        elif length >= _LONGEST_UTTERANCE:
            cut = max((w.end for w in words if w.end <= self._end - _HEARD_AGAIN), default=0)
            cut = max(cut, self._end - 2 * _HEARD_AGAIN)
            settled += self._settle(cut, cut)
            words = [word for word in words if word.start >= cut]
        return PartialHypothesis(settled, words, self._start, self._end)

    def steer(self, terms: Sequence[str]) -> None:
        """Its dictionary is closed."""

    def finish(self) -> PartialHypothesis:
        self._decode()
        return PartialHypothesis(self._settle(self._end, self._end), [], self._end, self._end)

    def _decode(self) -> None:
        if self._decoded == len(self._utterance):
            return
        if not self._knows_voice:
            frames = cepstra(self._model, self._utterance)
            if not is_audible(frames):
                self._drop_before(self._end)
                return
            self._decoder.set_cmn(",".join(map(str, frames[frames[:, 0] >= 0].mean(axis=0))))
            self._knows_voice = True
        if not self._decoded:
            self._decoder.start_utt()
        self._decoder.process_raw(resample(self._utterance[self._decoded :], self._rate).tobytes())
        self._decoded = len(self._utterance)

    def _settle(self, resume_at: Seconds, keep_before: Seconds) -> list[HeardWord]:
        words = []
        if self._decoded:
            self._decoder.end_utt()
            words = [word for word in self._words() if word.start + word.end < 2 * keep_before]
            words = with_rivals(words, self._decoder, self._start)
        self._drop_before(resume_at)
        return words

    def _drop_before(self, time: Seconds) -> None:
        dropped = round((time - self._start) * SAMPLE_RATE)
        self._utterance, self._decoded = self._utterance[dropped:], 0
        self._start += dropped / SAMPLE_RATE

    def _words(self) -> list[HeardWord]:
        words = decoded_words(self._model, self._decoder, self._start)
        return [word._replace(rivals=None) for word in words]
