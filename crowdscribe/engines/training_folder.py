"""Fine-tuning outside the site: a folder keeps the work, so that it goes on after a kill."""

import hashlib
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from crowdscribe.audio.samples import Samples, StoredAudio
from crowdscribe.engines.interface import FineTuner, Progress, Tuned, Utterance

_CHECKPOINT_EVERY = 30  # seconds


class TrainingFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def cached(self, name: str, make: Callable[[], bytes]) -> bytes:
        path = self._path(name)
        if not path.exists():
            self._write(path, make())
        return path.read_bytes()

    def sound(self, key: str, read: Callable[[], Samples]) -> StoredAudio:
        """`key` must change whenever the samples do."""
        return StoredAudio(read, lambda name, make: self.cached(f"{key} {name}", make))

    def train(
        self,
        key: str,
        trainer: FineTuner,
        train: Sequence[Utterance],
        dev: Sequence[Utterance],
        report: Callable[[Progress], None],
    ) -> Tuned:
        """`key` stands for the base and the clips' sound."""
        path = self._path(repr([key, [(one.words, one.weights) for one in [*train, *dev]]]))
        training = trainer.training(train, dev, path.read_bytes() if path.exists() else None)
        saved = time.monotonic()
        for progress in training.run():
            if time.monotonic() - saved > _CHECKPOINT_EVERY:
                self._write(path, training.checkpoint())
                saved = time.monotonic()
            report(progress)
        self._write(path, training.checkpoint())
        return training.result()

    def _path(self, name: str) -> Path:
        return self._folder / hashlib.sha256(name.encode()).hexdigest()

    def _write(self, path: Path, content: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)
