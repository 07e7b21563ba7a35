"""A model that drafts, named so that any worker can load the same one."""

from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from django.template.defaultfilters import filesizeformat

from crowdscribe.apps.corpus.speech_models.stored_files import NEURAL, ModelFiles, Parts, load
from crowdscribe.apps.corpus.speech_models.unpacked import unpacked
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.engines.interface import DraftingModel
from crowdscribe.engines.neural.adapter import ADAPTER
from crowdscribe.engines.neural.hub import Progress
from crowdscribe.engines.neural.languages import LanguageError
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.registry import SPHINX, drafting_model
from crowdscribe.errors import InputError


@dataclass(frozen=True)
class Drafter:
    """It is in the site's storage, or in a folder on every worker, or else on the hub."""

    name: str
    language: str
    parts: Parts | None = None
    folder: str = ""
    revision: str = ""  # the hub's commit, or the model's fingerprint

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def is_sphinx(self) -> bool:
        return bool(self.parts and ModelFiles.from_json(self.parts).engine == SPHINX)

    @property
    def queue(self) -> Queue:
        return Queue.BULK if self.is_sphinx else Queue.MODEL

    def pinned(self, run: Run) -> Self:
        """With the revision that it has now."""
        return replace(self, revision=_revision(self.model(run)))

    def model(self, run: Run | None = None, progress: Progress | None = None) -> DraftingModel:
        """Fetched if this machine lacks it. Its weights are loaded when it is first used."""
        if not self.parts:
            if self.folder:
                return drafting_model(Path(self.folder), self.language)
            return self._from_the_hub(run, progress, self.name, self.revision)
        files = ModelFiles.from_json(self.parts)
        return self._neural(run, progress, files) if files.engine == NEURAL else load(files)

    def neural_files(self, run: Run) -> ModelFiles:
        """What finds the very same neural model again, with an adapter or without."""
        model = self.model(run)
        if not isinstance(model, NeuralModel):
            raise InputError(f"{self.name} is not a neural model, so it cannot be fine-tuned.")
        if self.parts:
            files = ModelFiles.from_json(self.parts)
            return replace(files, source=files.source or self.name)
        source = self.folder or self.name
        return ModelFiles(NEURAL, self.language, source=source, revision=_revision(model))

    def _neural(self, run: Run | None, progress: Progress | None, files: ModelFiles) -> NeuralModel:
        name = Path(files.source).name or self.name
        if files.base:
            base = drafting_model(unpacked(files.base), self.language)
        elif Path(files.source).is_absolute():
            base = drafting_model(Path(files.source), self.language)
            if _revision(base) != files.revision:
                raise InputError(f"The base model in the folder {name} has changed. Put it back.")
        else:
            base = self._from_the_hub(run, progress, files.source, files.revision)
        if not isinstance(base, NeuralModel):
            raise InputError(f"{name} is not a neural model.")
        adapter = unpacked(files.changes) / ADAPTER if files.changes else base.adapter
        # An adapter records its base's name, which would otherwise be a path of this server.
        return _first_equal(replace(base, name=base.name or name, adapter=adapter))

    def _from_the_hub(
        self, run: Run | None, progress: Progress | None, name: str, revision: str
    ) -> DraftingModel:
        def show(arrived: int, size: int) -> None:
            if run:
                sizes = f"{filesizeformat(arrived)} of {filesizeformat(size)}"
                run.report(run.job.progress, f"Downloading {name[:120]}: {sizes}")

        try:
            return drafting_model(name, self.language, progress or show, revision)
        except LanguageError:
            raise
        except InputError as error:
            raise InputError(
                f"{error}. An administrator gives this site a model's folder with "
                f"`crowdscribe register-model FOLDER --language {self.language}`."
            ) from None


@lru_cache(maxsize=8)  # A folder's fingerprint reads gigabytes.
def _revision(model: DraftingModel) -> str:
    as_on_the_hub = isinstance(model, NeuralModel) and not model.adapter and model.revision
    return as_on_the_hub or model.fingerprint


@lru_cache(maxsize=8)
def _first_equal(model: NeuralModel) -> NeuralModel:
    """That one has already hashed its weights."""
    return model
