"""A speech model as a few files in the storage, from which any worker can load it."""

import hashlib
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.storage import read_file, write_file
from crowdscribe.apps.corpus.speech_models.unpacked import unpacked
from crowdscribe.engines.sphinx.language_model.files import (
    read_language_model,
    write_language_model,
)
from crowdscribe.engines.sphinx.model import (
    DICTIONARY,
    LANGUAGE_MODEL,
    SpeechModel,
    load_model,
    save_model,
    with_changes,
)
from crowdscribe.engines.sphinx.pronunciation.dictionary import write_dictionary


class Parts(NamedTuple):
    """Names in the storage, each made from its file's content. In JSON this is a list."""

    language: str
    base: str = ""  # a ZIP of a checked model folder; "" is the bundled English model
    changes: str = ""  # what adaptation did to the base's acoustic model
    words: str = ""  # a ZIP of an adapted language model and its dictionary


def store_part(project: Project | None, content: bytes) -> str:
    digest = hashlib.sha256(content).hexdigest()
    name = project.file_name("models", digest) if project else f"models/{digest}"
    return write_file(name, content)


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


def store_base(project: Project | None, model: SpeechModel) -> Parts:
    """Every file is written afresh, so that pocketsphinx never parses a stranger's bytes."""

    def fill(folder: Path) -> None:
        save_model(model, folder)
        write_dictionary(folder / DICTIONARY, model.lexicon.dictionary)
        if model.language_model and (folder / LANGUAGE_MODEL).exists():
            write_language_model(folder / LANGUAGE_MODEL, read_language_model(model.language_model))

    return Parts(model.language, base=store_part(project, zip_of(fill)))


def load(parts: Parts) -> SpeechModel:
    for name in filter(None, [parts.base, parts.words]):
        unpacked(name)  # It may have been deleted, and made again, since it was loaded.
    return _loaded(parts)


@lru_cache(maxsize=3)
def _loaded(parts: Parts) -> SpeechModel:
    if parts.words:
        folder = unpacked(parts.words)
        return replace(
            _loaded(parts._replace(words="")),
            dictionary=folder / DICTIONARY,
            language_model=folder / LANGUAGE_MODEL,
        )
    if parts.changes:
        return with_changes(_loaded(parts._replace(changes="")), read_file(parts.changes))
    return load_model(unpacked(parts.base) if parts.base else None, parts.language)
