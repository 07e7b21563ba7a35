"""A neural model that takes no time, for tests of the site around fine-tuning.

A clip's first sample is its number. An adapter is the text that each clip was trained on, and a
model says whichever of two rival words it was taught more often.
"""

import json
from collections import Counter
from dataclasses import dataclass

import numpy as np

from crowdscribe.apps.corpus.drafts import drafter
from crowdscribe.audio.samples import samples_of
from crowdscribe.engines.held_out import is_better
from crowdscribe.engines.interface import Check, Progress, Tuned
from crowdscribe.engines.neural.adapter import ADAPTER
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.text.metrics.scoring import compare_texts
from testkit.toy_engine import ToyModel

RIVALS = "grain", "green"  # The base says the first, and is in doubt.
STEPS = []  # that any training has taken, each as the clip that it was on


def sound_of(number):
    return np.full(16_000, number, np.int16)


def _heard(adapter):
    taught = Counter(" ".join(json.loads(adapter or "{}").values()).split())
    word = max(RIVALS, key=taught.__getitem__)
    return f"We bought some {word if taught[word] else '~' + word} apples today."


@dataclass(frozen=True)
class ToyNeural(NeuralModel):
    def _toy(self):
        heard = _heard(self.adapter and self.adapter.read_bytes())
        return ToyModel(lambda model, clip: heard, self.language)

    def recogniser(self, thorough=False):
        return self._toy()

    def aligner(self, clip):
        return self._toy().aligner(clip)

    def trainer(self):
        return ToyTuner()

    def save_adapted(self, folder, adapter, note):
        (folder / ADAPTER).write_bytes(adapter)
        (folder / "README.md").write_text(note)


class ToyTuner:
    def training(self, train, dev, checkpoint=None):
        return ToyTraining(train, dev, json.loads(checkpoint or "{}"))

    def transcribe(self, clips, adapter=None):
        return (_heard(adapter).replace("~", "") for _ in clips)


@dataclass
class ToyTraining:
    train: list
    dev: list
    taught: dict

    def run(self):
        for one in self.train[len(self.taught) :]:
            number = int(samples_of(one.sound)[0])
            one.sound.cached("lower", lambda: b"made from speech")
            self.taught[number] = " ".join(one.words)
            STEPS.append(number)
            tuned, step = self.result(), len(self.taught)
            rates = (sum(errors) / sum(tuned.words) for errors in (tuned.base_errors, tuned.errors))
            losses = [1 / (at + 1) for at in range(step)]
            yield Progress(
                "Training", step, len(self.train), losses, [*map(Check, (0, step), rates)]
            )

    def checkpoint(self):
        return json.dumps(self.taught).encode()

    def result(self):
        base, errors = (
            [compare_texts(" ".join(one.words), _heard(adapter), "en").errors for one in self.dev]
            for adapter in (None, self.checkpoint())
        )
        words = [len(one.words) for one in self.dev]
        improved = is_better(errors, base, words)
        return Tuned(self.checkpoint() if improved else b"{}", improved, base, errors, words, 0)


def use_toy_tuning(monkeypatch, settings, folder):
    """It stands in for every model on the hub."""
    settings.DRAFTING_MODEL = "toy/neural"
    STEPS.clear()
    monkeypatch.setattr(
        drafter,
        "drafting_model",
        lambda name, language, *_: ToyNeural(folder, language, f"of-{len(name)}", name),
    )
