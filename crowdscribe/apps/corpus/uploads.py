"""What to do with an uploaded file: keep it, or read it once."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from django.core.files import File
from django.core.files.storage import default_storage

from crowdscribe.apps.accounts.models import Project


def store_upload(project: Project, folder: str, upload: "File[bytes]") -> str:
    """Put an upload in the storage, under a name made from its content."""
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    return default_storage.save(project.file_name(folder, digest.hexdigest()), upload)


@contextmanager
def as_local_file(upload: "File[bytes]") -> Iterator[Path]:
    with tempfile.NamedTemporaryFile(suffix=PurePath(upload.name or "").suffix[:10]) as copy:
        copy.writelines(upload.chunks())
        copy.flush()
        yield Path(copy.name)
