"""Utterances whose cepstra wait on disk, so that any amount of speech fits in memory."""

import io
from collections.abc import Sequence
from typing import IO, overload

import numpy as np

from crowdscribe.speech.adaptation.statistics import Utterance
from crowdscribe.speech.features import cepstra
from crowdscribe.speech.model import SpeechModel


class Spool(Sequence[Utterance]):
    """The file takes 19 MB for each hour of speech."""

    def __init__(self, model: SpeechModel, file: IO[bytes]) -> None:
        self._model = model
        self._file = file
        self._entries: list[tuple[int, Sequence[str], Sequence[float] | None]] = []

    def append(self, utterance: Utterance) -> None:
        self._entries.append((self._file.seek(0, io.SEEK_END), utterance.words, utterance.weights))
        np.save(self._file, cepstra(self._model, utterance.sound), allow_pickle=False)

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> Utterance: ...

    @overload
    def __getitem__(self, index: slice) -> list[Utterance]: ...

    def __getitem__(self, index: int | slice) -> Utterance | list[Utterance]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        offset, words, weights = self._entries[index]
        self._file.seek(offset)
        return Utterance(np.load(self._file, allow_pickle=False), words, weights)
