"""An engine that takes no time, for tests of the site around it.

A model is the list of all that it was trained on, so two are equal only if that was.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pytest

from crowdscribe.apps.corpus.speech_models import choice
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles
from crowdscribe.audio.samples import SAMPLE_RATE, Audio, Samples, Seconds, samples_of
from crowdscribe.engines import registry
from crowdscribe.engines.interface import (
    AdaptedWords,
    AlignedWord,
    Alignment,
    HeardWord,
    Hypothesis,
    Pass,
    Sentences,
    Utterance,
    Variant,
)

Script = Callable[["ToyModel", Samples], str]


@dataclass(frozen=True)
class ToyAligner:
    """It spaces words evenly, and finds a shorter text likelier."""

    seconds: Seconds

    def align(self, words: Sequence[str]) -> Alignment:
        each = self.seconds / max(len(words), 1)
        timed = (AlignedWord(word, n * each, (n + 1) * each, 0) for n, word in enumerate(words))
        return Alignment(-1000.0 - len(words), tuple(timed), (-1.0,) * (len(words) + 1))

    def align_all(self, transcripts: Iterable[Sequence[str]]) -> list[Alignment]:
        return list(map(self.align, transcripts))

    def variant_gains(self, words: Sequence[str], variants: Sequence[Variant]) -> list[float]:
        return [one.stop - one.start - len(one.words) for one in variants]


def _heard(aligned: AlignedWord) -> HeardWord:
    """A script marks a word that the model doubts with a ~ before it."""
    word = aligned.word.removeprefix("~")
    rivals = {word: 0.99} if word == aligned.word else {word: 0.5, "": 0.3}
    return HeardWord(aligned.start, aligned.end, word, rivals)


@dataclass(frozen=True)
class ToyModel:
    """It is its own recogniser and trainer."""

    script: Script
    language: str
    speech: str = ""  # what it was trained on
    text: str = ""
    can_recognise = True

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{self.speech}\n{self.text}".encode()).hexdigest()

    def trigrams(self) -> None:
        return None

    def recogniser(self) -> Self:
        return self

    def recognise(self, clip: Samples) -> Hypothesis:
        if not len(clip):
            return Hypothesis(self.language, [])
        words = self.aligner(clip).align(self.script(self, clip).split()).words
        return Hypothesis(self.language, list(map(_heard, words)))

    def aligner(self, clip: Audio) -> ToyAligner:
        return ToyAligner(len(samples_of(clip)) / SAMPLE_RATE)

    def trainer(self) -> Self:
        return self

    def fit_band(self, utterances: Iterable[Utterance]) -> None:
        return None

    def accumulate(self, utterances: Iterable[Utterance]) -> bytes:
        return json.dumps([(" ".join(one.words), one.weights) for one in utterances]).encode()

    def estimate(self, step: Pass, chunks: Iterable[bytes], dev: Iterable[Utterance]) -> Self:
        seen = [*chunks, self.accumulate(dev if step.has_prior else [])]
        return replace(self, speech=step.name + b"".join(seen).decode())

    def oov_rate(self, words: Iterable[str]) -> float:
        return 0

    def adapt_language_model(
        self, sentences: Sentences, weight: float | None = None, dev: Sentences = ()
    ) -> AdaptedWords:
        def write(folder: Path) -> None:
            (folder / "text").write_text(json.dumps([sentences, dev if weight is None else []]))

        return AdaptedWords(write, new_words=0, weight=weight or 0.5)

    def changes_from(self, base: Self) -> bytes:
        return self.speech.encode()

    def with_changes(self, changes: bytes) -> Self:
        return replace(self, speech=changes.decode())

    def with_words(self, folder: Path) -> Self:
        return replace(self, text=(folder / "text").read_text())

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / "toy.json").write_text(json.dumps([self.speech, self.text]))


class ToyEngine:
    """`script` says what a model hears in a clip."""

    def __init__(self) -> None:
        sphinx = registry.engine_named(registry.SPHINX)
        self.RECIPES, self.RECIPES_VERSION = sphinx.RECIPES, sphinx.RECIPES_VERSION
        self.script: Script = lambda model, clip: "the"

    def load_model(self, folder: Path | None, language: str) -> ToyModel:
        return ToyModel(lambda model, clip: self.script(model, clip), language)


_ENGINE = ToyEngine()  # One for all tests, since the site keeps the models that it has loaded.


def use_toy_engine(monkeypatch: pytest.MonkeyPatch, script: Script | None = None) -> None:
    """Its model becomes the site's English one."""
    monkeypatch.setitem(registry.ENGINES, "toy", lambda: _ENGINE)
    monkeypatch.setattr(choice, "BUNDLED", ModelFiles("toy", "en"))
    if script:
        monkeypatch.setattr(_ENGINE, "script", script)
