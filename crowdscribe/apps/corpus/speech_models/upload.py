"""Finds a Sphinx model's pieces in a folder or a ZIP, however they were laid out."""

import shutil
import zipfile
import zlib
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO

from crowdscribe.engines.sphinx.model import SpeechModel, load_parts
from crowdscribe.errors import InputError

MAX_UNPACKED_BYTES = 1024**3
MAX_FILES = 1000
DICTIONARY_ENDINGS = (".dict", ".dic")
LANGUAGE_MODEL_ENDINGS = (".lm.bin", ".lm", ".arpa")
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
    # macOS adds a hidden twin of each file to its ZIPs.
    files = sorted(p for p in folder.rglob("*") if p.is_file() and not p.name.startswith("."))

    def at_most_one(what: str, endings: tuple[str, ...]) -> Path | None:
        found = [
            path
            for path in files
            if path.name.lower().endswith(endings)
            and not path.name.endswith("-phone.lm.bin")  # of phones, in CMU's own downloads
        ]
        if len(found) > 1:
            listed = ", ".join(str(path.relative_to(folder)) for path in found[:3])
            raise InputError(f"{name}: it holds more than one {what} ({listed}); keep one")
        return found[0] if found else None

    definition = at_most_one("acoustic model", ("mdef",))
    dictionary = at_most_one("dictionary", DICTIONARY_ENDINGS)
    if definition is None:
        raise InputError(f"{name}: it holds no Sphinx acoustic model (a folder with an mdef file)")
    if dictionary is None:
        raise InputError(f"{name}: it holds no dictionary (a .dict or .dic file)")
    language_model = at_most_one("language model", LANGUAGE_MODEL_ENDINGS)
    try:
        return load_parts(definition.parent, dictionary, language_model, language)
    except InputError as error:
        raise InputError(f"{name}: {str(error).replace(f'{folder}/', '')}") from None
