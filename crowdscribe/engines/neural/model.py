"""A neural model: a folder as `transformers` saves it, held to one language."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crowdscribe.audio.samples import Audio, samples_of
from crowdscribe.engines.interface import Aligner, Recogniser
from crowdscribe.errors import InputError

PARAKEET, WHISPER = "parakeet_tdt", "whisper"  # as config.json has them


@dataclass(frozen=True)
class NeuralModel:
    """Its methods import PyTorch, and load the weights once for each process."""

    folder: Path
    language: str
    revision: str = ""  # the hub's commit, for a model that came from there
    can_recognise = True

    @cached_property
    def family(self) -> str:
        family = json.loads((self.folder / "config.json").read_bytes()).get("model_type")
        if family not in (PARAKEET, WHISPER):
            raise InputError(f"{self.folder}: it is neither a Parakeet TDT nor a Whisper model")
        return str(family)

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


def weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("model*.safetensors"))
