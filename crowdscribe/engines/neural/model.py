"""A neural model: a folder as `transformers` saves it, held to one language."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crowdscribe.audio.samples import Audio, samples_of
from crowdscribe.engines.interface import Aligner, FineTuner, Listener, Recogniser
from crowdscribe.engines.neural.adapter import Origin, write_folder
from crowdscribe.engines.neural.folder import PARAKEET, WHISPER, family_of, weight_files

__all__ = ["PARAKEET", "WHISPER", "NeuralModel"]


@dataclass(frozen=True)
class NeuralModel:
    """Its methods import PyTorch, and load the weights once for each process."""

    folder: Path
    language: str
    revision: str = ""  # the hub's commit, for a model that came from there
    name: str = ""  # on the hub, or as an adapter should call its base
    adapter: Path | None = None  # the file of its changes, if it was fine-tuned
    can_recognise = True

    @cached_property
    def family(self) -> str:
        return family_of(self.folder, str(self.folder))

    @cached_property
    def origin(self) -> Origin:
        """What an adapter that is trained on it records."""
        weights = " ".join(map(_digest, [] if self.revision else weight_files(self.folder)))
        return Origin(
            self.name or str(self.folder.resolve()), self.revision, weights, self.language
        )

    @cached_property
    def fingerprint(self) -> str:
        parts = [self.language, self.revision, *self.origin.weights.split()]
        parts += [_digest(self.adapter)] if self.adapter else []
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()

    def recogniser(self, thorough: bool = False) -> Recogniser:
        from crowdscribe.engines.neural.recogniser import NeuralRecogniser

        return NeuralRecogniser(self)

    def aligner(self, clip: Audio) -> Aligner:
        from crowdscribe.engines.neural.recogniser import aligner_for

        return aligner_for(self, samples_of(clip))

    def listener(self) -> Listener:
        from crowdscribe.engines.neural.int8 import on_two_threads
        from crowdscribe.engines.neural.listener import NeuralListener

        with on_two_threads():  # A stream has no other clip to give a second core.
            return NeuralListener(self)

    def trigrams(self) -> None:
        return None

    def trainer(self) -> FineTuner:
        from crowdscribe.engines.neural.training.trainer import NeuralTrainer

        return NeuralTrainer(self)

    def save_adapted(self, folder: Path, adapter: bytes, note: str) -> None:
        """The whole folder or nothing. Its README tells `note`, and how to load it."""
        write_folder(folder, adapter, self.folder, self.family, note)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
