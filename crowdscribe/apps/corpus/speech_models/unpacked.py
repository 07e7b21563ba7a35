"""This machine's copies of stored models. Each lasts only as long as what it is a copy of."""

import shutil
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage

from crowdscribe.apps.jobs.cache import content_key

SECONDS_BETWEEN_LOOKS = 30
_LONGEST_UNPACKING = 600


def unpacked(name: str) -> Path:
    """A local copy of one of our own ZIPs."""
    folder = _folder(name)
    if not (label := _label(folder)).exists():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder.parent, delete=False) as file:
            file.write(name.encode())
        Path(file.name).replace(label)
    if not folder.exists():
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        try:
            with default_storage.open(name) as stored, zipfile.ZipFile(stored) as archive:
                archive.extractall(draft)
            with suppress(OSError):  # Another worker got there first.
                draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder


def forget(name: str) -> None:
    _remove(_folder(name))


def forget_deleted() -> None:
    """A deletion runs on one worker, so every machine looks for itself."""
    for path in settings.MODEL_CACHE_DIR.glob("*"):
        with suppress(FileNotFoundError):  # Another process here is doing the same.
            if path.suffix == ".source":
                if not default_storage.exists(path.read_text(encoding="utf-8")):
                    _remove(path.with_suffix(""))
            elif not _label(path).exists() and _abandoned(path):
                _remove(path)


def _abandoned(path: Path) -> bool:
    """For what has no label: a draft, or a copy that an earlier version made."""
    return (
        not path.name.startswith("tmp") or time.time() - path.stat().st_mtime > _LONGEST_UNPACKING
    )


def _folder(name: str) -> Path:
    folder: Path = settings.MODEL_CACHE_DIR / content_key(name)
    return folder


def _label(folder: Path) -> Path:
    """The file that names what a folder is a copy of."""
    return folder.with_suffix(".source")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
    _label(path).unlink(missing_ok=True)
