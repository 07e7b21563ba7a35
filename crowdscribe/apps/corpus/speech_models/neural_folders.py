"""Storing a neural model that an administrator brings. It runs to gigabytes, so it is streamed."""

import hashlib
import shutil
import tempfile
import zipfile
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.drafts.turns import warmed_up
from crowdscribe.apps.corpus.models import MAX_NAME, StoredModel
from crowdscribe.apps.corpus.speech_models.stored_files import NEURAL, ModelFiles, stored_name
from crowdscribe.engines.neural.folder import weight_files
from crowdscribe.engines.registry import drafting_model


def register_neural(project: Project | None, folder: Path, language: str) -> StoredModel:
    """It becomes the language's default for drafting. Only its settings and weights are kept."""
    warmed_up(drafting_model(folder, language).recogniser())  # A model that cannot load is refused.
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:
        with zipfile.ZipFile(file, "w") as archive:
            for path in sorted([*folder.glob("*.json"), *weight_files(folder)]):
                entry = zipfile.ZipInfo(path.name)  # undated, so equal models share a file
                with path.open("rb") as source, archive.open(entry, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(source, copy)
        file.seek(0)
        name = stored_name(project, hashlib.file_digest(file, "sha256").hexdigest())
        if not default_storage.exists(name):
            default_storage.save(name, File(file))
    return StoredModel.objects.create(
        project=project,
        name=folder.resolve().name[:MAX_NAME],
        language=language,
        neural=True,
        parts=ModelFiles(NEURAL, language, base=name).to_json(),
    )
