"""A neural model: a folder as `transformers` saves it, held to one language."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crowdscribe.audio.samples import Audio, samples_of
from crowdscribe.engines.interface import Aligner, Recogniser
from crowdscribe.engines.neural.folder import PARAKEET, WHISPER, family_of, weight_files

__all__ = ["PARAKEET", "WHISPER", "NeuralModel"]


@dataclass(frozen=True)
class NeuralModel:
    """Its methods import PyTorch, and load the weights once for each process."""

    folder: Path
    language: str
    revision: str = ""  # the hub's commit, for a model that came from there
    can_recognise = True

    @cached_property
    def family(self) -> str:
        return family_of(self.folder, str(self.folder))

    @cached_property
    def fingerprint(self) -> str:
        parts = [self.language, self.revision]
        for path in [] if self.revision else weight_files(self.folder):
            with path.open("rb") as file:
                parts.append(hashlib.file_digest(file, "sha256").hexdigest())
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()

    def recogniser(self, thorough: bool = False) -> Recogniser:
        from crowdscribe.engines.neural.recogniser import NeuralRecogniser

        return NeuralRecogniser(self)

    def aligner(self, clip: Audio) -> Aligner:
        from crowdscribe.engines.neural.recogniser import aligner_for

        return aligner_for(self, samples_of(clip))
