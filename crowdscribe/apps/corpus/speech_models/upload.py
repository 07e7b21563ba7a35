"""Unpacks, checks and stores a model that someone brings."""

import shutil
import zipfile
import zlib
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, store_file, zip_of
from crowdscribe.engines.interface import SpeechModel
from crowdscribe.engines.registry import SPHINX, engine_named
from crowdscribe.errors import InputError

MAX_UNPACKED_BYTES = 1024**3
MAX_FILES = 1000
_DAMAGE = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError, OSError, ValueError)


def unpack(file: IO[bytes], name: str, folder: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if len(entries) > MAX_FILES or sum(e.file_size for e in entries) > MAX_UNPACKED_BYTES:
                raise InputError(f"{name}: a model may unpack to at most {MAX_FILES} files, 1 GB")
            for entry in entries:
                path = PurePosixPath(entry.filename)
                if path.is_absolute() or ".." in path.parts:
                    raise InputError(f"{name}: {entry.filename!r} points outside the archive")
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(entry) as packed, (folder / path).open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name}: it cannot be read as a ZIP ({error})") from None


def checked_model(folder: Path, name: str, language: str) -> SpeechModel:
    try:
        return engine_named(SPHINX).find_model(folder, language)
    except InputError as error:
        raise InputError(f"{name}: {str(error).replace(f'{folder}/', '')}") from None


def store_base(project: Project | None, model: SpeechModel) -> ModelFiles:
    """Every file is written afresh, so that a decoder never parses a stranger's bytes."""
    archive = zip_of(lambda folder: model.save(folder, afresh=True))
    return ModelFiles(SPHINX, model.language, base=store_file(project, archive))
