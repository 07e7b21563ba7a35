"""Utterances whose sound waits on disk, so that any amount of speech fits in memory."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, overload

import numpy as np

from crowdscribe.audio.files import read_samples
from crowdscribe.engines.sphinx.adaptation.statistics import Utterance
from crowdscribe.engines.sphinx.features import cepstra
from crowdscribe.engines.sphinx.model import SpeechModel

Confidences = Sequence[float] | None


class AudioFiles(Sequence[Utterance]):
    """From each clip's file, words and their confidences. A file is read when it is asked for."""

    def __init__(self, clips: Sequence[tuple[Path, Sequence[str], Confidences]]) -> None:
        self._clips = clips

    def __len__(self) -> int:
        return len(self._clips)

    @overload
    def __getitem__(self, index: int) -> Utterance: ...

    @overload
    def __getitem__(self, index: slice) -> "AudioFiles": ...

    def __getitem__(self, index: int | slice) -> "Utterance | AudioFiles":
        if isinstance(index, slice):
            return AudioFiles(self._clips[index])
        path, words, weights = self._clips[index]
        return Utterance(read_samples(path, allow_silence=True), words, weights)


class Spool:
    """Keeps the utterances' cepstra in a file, which takes 19 MB for each hour of speech."""

    def __init__(
        self, model: SpeechModel, utterances: Iterable[Utterance], file: IO[bytes]
    ) -> None:
        self._file = file
        self._entries = []
        for utterance in utterances:
            self._entries.append((file.tell(), utterance.words, utterance.weights))
            np.save(file, cepstra(model, utterance.sound), allow_pickle=False)

    def get(self, number: int) -> Utterance:
        offset, words, weights = self._entries[number]
        self._file.seek(offset)
        return Utterance(np.load(self._file, allow_pickle=False), words, weights)

    def __iter__(self) -> Iterator[Utterance]:
        return map(self.get, range(len(self._entries)))
