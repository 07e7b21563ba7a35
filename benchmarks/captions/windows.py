"""The neural listener on a talk. Each window's reading is kept, so a second run costs nothing."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.speech.data import read_clips
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Samples
from crowdscribe.engines.interface import HeardWord, Hypothesis
from crowdscribe.engines.registry import PARAKEET, drafting_model
from crowdscribe.engines.threads import map_in_threads
from crowdscribe.engines.training_folder import TrainingFolder
from testkit import conditions

_BABBLERS, _DECIBELS_BELOW = 6, 2


@dataclass(frozen=True)
class KeptParakeet:
    folder: TrainingFolder
    language = "en"

    def recogniser(self) -> "KeptParakeet":
        return self

    def recognise(self, clip: Samples) -> Hypothesis:
        def read() -> bytes:
            return json.dumps(drafting_model(PARAKEET, "en").recogniser().recognise(clip)).encode()

        language, words, missed = json.loads(
            self.folder.cached(hashlib.sha256(clip).hexdigest(), read)
        )
        return Hypothesis(language, [HeardWord(*word) for word in words], missed)

    def read_ahead(self, sound: Samples) -> None:
        """The windows that a listener will ask for, on both cores."""
        ends = range(SAMPLE_RATE, len(sound) + 1, SAMPLE_RATE)
        windows = (sound[max(end - 5 * SAMPLE_RATE, 0) : end] for end in ends)
        list(map_in_threads(self.recognise, windows, 2))


@cache
def sound_of(corpora: Path, talk: str, condition: str) -> Samples:
    """The babble is simulated: six streams, each joined from shuffled LibriSpeech clips."""
    sound = read_samples(corpora / "captions" / f"{talk}.opus")
    if condition == "clean":
        return sound
    clips, random = read_clips(corpora / "librispeech"), np.random.default_rng(int(talk[-1]))
    voices = [
        np.concatenate([read_samples(clips[at].audio) for at in random.choice(len(clips), 45)])
        for _ in range(_BABBLERS)
    ]
    return conditions.babble(sound, voices, _DECIBELS_BELOW)
