"""A speech model as a few files in the storage, from which any worker can load it."""

import hashlib
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Self

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.storage import read_file, write_file
from crowdscribe.apps.corpus.speech_models.unpacked import unpacked
from crowdscribe.engines.interface import SpeechModel
from crowdscribe.engines.registry import SPHINX, engine_named

NEURAL = "neural"  # the engine of a model that drafts and is fine-tuned

Parts = dict[str, str] | list[str]  # `ModelFiles` in JSON. The first release wrote a list.


@dataclass(frozen=True)
class ModelFiles:
    """A model's engine, and its files' names in the storage, each made from the file's content."""

    engine: str
    language: str
    base: str = ""  # a ZIP of a checked model folder; "" is the engine's own model
    changes: str = ""  # what adaptation did to the base's acoustic model, or a ZIP of an adapter
    words: str = ""  # a ZIP of an adapted language model and its dictionary
    source: str = ""  # a neural base's name. With no `base`: on the hub, or a folder on each worker
    revision: str = ""  # the hub's commit, or that folder's fingerprint

    @classmethod
    def from_json(cls, parts: Parts) -> Self:
        return cls(SPHINX, *parts) if isinstance(parts, list) else cls(**parts)

    def to_json(self) -> Parts:
        unused = () if self.source else ("source", "revision")  # Stored jobs' keys lack them.
        return {name: value for name, value in asdict(self).items() if name not in unused}

    @property
    def key(self) -> list[str]:
        """For cached results. Those of Sphinx have never named their engine."""
        key = [self.language, self.base, self.changes, self.words]
        return key if self.engine == SPHINX else [self.engine, *key]


def stored_names(models: Iterable[Parts | None]) -> set[str]:
    """The files that these models need. One that has not been checked has none."""
    every = (ModelFiles.from_json(parts) for parts in models if parts)
    return {name for files in every for name in (files.base, files.changes, files.words) if name}


def store_file(project: Project | None, content: bytes) -> str:
    return write_file(stored_name(project, hashlib.sha256(content).hexdigest()), content)


def stored_name(project: Project | None, digest: str) -> str:
    return project.file_name("models", digest) if project else f"models/{digest}"


def zip_of(fill: Callable[[Path], object]) -> bytes:
    """A ZIP of what `fill` puts in a folder. The same files give the same bytes."""
    archive = BytesIO()
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(archive, "w") as files:
        folder = Path(scratch) / "content"
        folder.mkdir()
        fill(folder)
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            entry = zipfile.ZipInfo(path.relative_to(folder).as_posix())
            entry.external_attr = 0o644 << 16
            files.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=1)
    return archive.getvalue()


def load(files: ModelFiles) -> SpeechModel:
    for name in filter(None, [files.base, files.words]):
        unpacked(name)  # It may have been deleted, and made again, since it was loaded.
    return _loaded(files)


@lru_cache(maxsize=3)
def _loaded(files: ModelFiles) -> SpeechModel:
    if files.words:
        return _loaded(replace(files, words="")).with_words(unpacked(files.words))
    if files.changes:
        return _loaded(replace(files, changes="")).with_changes(read_file(files.changes))
    folder = unpacked(files.base) if files.base else None
    return engine_named(files.engine).load_model(folder, files.language)
