"""Storing a neural model that an administrator brings. It runs to gigabytes, so it is streamed."""

import hashlib
import shutil
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.drafts.turns import warmed_up
from crowdscribe.apps.corpus.models import MAX_NAME, StoredModel
from crowdscribe.apps.corpus.speech_models.stored_files import (
    NEURAL,
    ModelFiles,
    store_file,
    stored_name,
    zip_of,
)
from crowdscribe.engines.neural.adapter import is_adapted, with_base_named
from crowdscribe.engines.neural.folder import weight_files
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.registry import drafting_model
from crowdscribe.errors import InputError


def register_neural(project: Project | None, folder: Path, language: str) -> StoredModel:
    """It becomes the language's default for drafting. It may be one that `adapt` wrote."""
    model = drafting_model(folder, language)
    if not isinstance(model, NeuralModel) or (is_adapted(folder) and not model.adapter):
        raise InputError(f"{folder}: it was adapted to another language than {language!r}")
    warmed_up(model.recogniser())  # A model that cannot load is refused.
    name = model.name or model.folder.resolve().name
    base = "" if model.revision else _store_weights(project, model.folder)
    files = ModelFiles(NEURAL, language, base, source=name, revision=model.revision)
    if model.adapter:
        adapter, named = with_base_named(model.adapter, name), replace(model, name=name)
        files = replace(files, changes=store_adapted(project, named, adapter, "`adapt` wrote it."))
    return StoredModel.objects.create(
        project=project,
        name=folder.resolve().name[:MAX_NAME],
        language=language,
        neural=True,
        parts=files.to_json(),
    )


def store_adapted(project: Project | None, base: NeuralModel, adapter: bytes, note: str) -> str:
    """As the ZIP that is downloaded, so that the web process needs no base model."""
    if not base.revision:
        note += (
            f" What follows needs a copy of the base's folder, as `{base.name}` where it is run."
        )
    return store_file(project, zip_of(lambda folder: base.save_adapted(folder, adapter, note)))


def _store_weights(project: Project | None, folder: Path) -> str:
    """And the settings, but nothing else that lies there."""
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:
        with zipfile.ZipFile(file, "w") as archive:
            settings_files = [*folder.glob("*.json"), *folder.glob("merges.txt")]
            for path in sorted([*settings_files, *weight_files(folder)]):
                entry = zipfile.ZipInfo(path.name)  # undated, so equal models share a file
                with path.open("rb") as source, archive.open(entry, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(source, copy)
        file.seek(0)
        name = stored_name(project, hashlib.file_digest(file, "sha256").hexdigest())
        if not default_storage.exists(name):
            default_storage.save(name, File(file))
    return name
