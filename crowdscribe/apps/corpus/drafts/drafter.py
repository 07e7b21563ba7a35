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

    def model(self, run: Run) -> DraftingModel:
        """Fetched if this machine lacks it. Its weights are loaded when it is first used."""
        if self.parts:
            files = ModelFiles.from_json(self.parts)
            if files.engine == NEURAL:
                return drafting_model(unpacked(files.base), self.language)
            return load(files)
        if self.folder:
            return drafting_model(Path(self.folder), self.language)

        def show(arrived: int, size: int) -> None:
            sizes = f"{filesizeformat(arrived)} of {filesizeformat(size)}"
            run.report(run.job.progress, f"Downloading {self.name[:120]}: {sizes}")

        try:
            return drafting_model(self.name, self.language, show, self.revision)
        except LanguageError:
            raise
        except InputError as error:
            raise InputError(
                f"{error}. An administrator gives this site a model's folder with "
                f"`crowdscribe register-model FOLDER --language {self.language}`."
            ) from None


@lru_cache(maxsize=1)  # A folder's fingerprint reads gigabytes.
def _revision(model: DraftingModel) -> str:
    return (model.revision if isinstance(model, NeuralModel) else "") or model.fingerprint
