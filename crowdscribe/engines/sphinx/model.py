"""A speech model: acoustics, a dictionary and perhaps a language model.

On disk it is a folder of acoustic/, words.dict and, optionally, language.lm.bin.
"""

import hashlib
import io
import shutil
import tempfile
import zipfile
import zlib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from pocketsphinx import get_model_path

from crowdscribe.engines.sphinx.acoustic.model import (
    FILES,
    AcousticModel,
    parse_acoustic_model,
    read_acoustic_model,
)
from crowdscribe.engines.sphinx.language_model.files import read_language_model
from crowdscribe.engines.sphinx.pronunciation.dictionary import check_dictionary
from crowdscribe.engines.sphinx.pronunciation.lexicon import Lexicon, load_lexicon
from crowdscribe.errors import InputError
from crowdscribe.text.languages import language_code

ACOUSTIC, DICTIONARY, LANGUAGE_MODEL = "acoustic", "words.dict", "language.lm.bin"
_NOTE = "README.txt"
_NOTE_TEXT = """A speech model written by crowdscribe. In this folder, pocketsphinx loads it with:

    from pocketsphinx import Decoder
    decoder = Decoder(hmm="acoustic", dict="words.dict"{language_model})
"""
_BUNDLED = Path(get_model_path("en-us"))
_BUNDLED_LANGUAGE_MODEL = _BUNDLED / "en-us.lm.bin"


@dataclass(frozen=True, eq=False)
class SpeechModel:
    acoustic: AcousticModel
    dictionary: Path
    language_model: Path | None  # needed to decode, but not to align
    language: str

    @cached_property
    def lexicon(self) -> Lexicon:
        return load_lexicon(self.dictionary, self.language)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal content, wherever the files are."""
        parts = [self.acoustic.fingerprint, self.language]
        for path in filter(None, [self.dictionary, self.language_model]):
            with path.open("rb") as file:
                parts.append(hashlib.file_digest(file, "sha256").hexdigest())
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def load_model(folder: Path | None = None, language: str = "en") -> SpeechModel:
    """The model in `folder`, or else the English one that comes with pocketsphinx."""
    if folder is None:
        if not _is_english(language):
            raise InputError(f"only English has a bundled speech model: give one for {language!r}")
        return _bundled_model()
    if not (folder / ACOUSTIC).is_dir():
        raise InputError(
            f"{folder}: not a model, which is a folder with {ACOUSTIC}/ and {DICTIONARY}"
        )
    language_model = folder / LANGUAGE_MODEL
    return load_parts(
        folder / ACOUSTIC,
        folder / DICTIONARY,
        language_model if language_model.exists() else None,
        language,
    )


def load_parts(
    acoustic: Path, dictionary: Path, language_model: Path | None, language: str
) -> SpeechModel:
    """Read and check a model. An English one with no language model gets the bundled one."""
    acoustics = read_acoustic_model(acoustic)
    if not dictionary.is_file():
        raise InputError(f"{dictionary}: the file is missing")
    check_dictionary(dictionary, acoustics.phones.names)
    if language_model:
        read_language_model(language_model)
    elif _is_english(language) and acoustics.phones.names == _bundled_model().acoustic.phones.names:
        language_model = _BUNDLED_LANGUAGE_MODEL
    return SpeechModel(acoustics, dictionary, language_model, language)


def check_destination(folder: Path) -> None:
    """Refuse a place where saving a model would destroy something else."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    ours = {ACOUSTIC, DICTIONARY, LANGUAGE_MODEL, _NOTE, *(f"{ACOUSTIC}/{name}" for name in FILES)}
    note = folder / _NOTE
    if not (
        note.is_file()
        and note.read_bytes().startswith(_NOTE_TEXT.partition(".")[0].encode())
        and all(path.relative_to(folder).as_posix() in ours for path in folder.rglob("*"))
    ):
        raise InputError(f"{folder}: it holds files that crowdscribe did not write; choose another")


def save_model(model: SpeechModel, folder: Path) -> None:
    """Write the whole folder or nothing."""
    check_destination(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        new = Path(scratch, "new")
        new.mkdir()
        model.acoustic.write(new / ACOUSTIC)
        shutil.copyfile(model.dictionary, new / DICTIONARY)
        argument = ""
        if model.language_model and model.language_model != _BUNDLED_LANGUAGE_MODEL:
            shutil.copyfile(model.language_model, new / LANGUAGE_MODEL)
            argument = f', lm="{LANGUAGE_MODEL}"'
        (new / _NOTE).write_text(_NOTE_TEXT.format(language_model=argument), encoding="utf-8")
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        new.rename(folder)


def changes_to_bytes(base: SpeechModel, adapted: SpeechModel) -> bytes:
    """What `with_changes` needs to rebuild the adapted acoustics exactly: a ZIP of differences."""
    before, buffer = base.acoustic.to_files(), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = base.acoustic.fingerprint.encode()
        for name, data in sorted(adapted.acoustic.to_files().items()):
            if data != before.get(name):
                difference = _bytewise(np.subtract, data, before.get(name, b""))
                archive.writestr(zipfile.ZipInfo(name), difference, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def with_changes(base: SpeechModel, changes: bytes) -> SpeechModel:
    files = base.acoustic.to_files()
    try:
        with zipfile.ZipFile(io.BytesIO(changes)) as archive:
            if archive.comment != base.acoustic.fingerprint.encode():
                raise InputError("the stored model was adapted from another base model")
            for name in archive.namelist():
                files[name] = _bytewise(np.add, archive.read(name), files.get(name, b""))
    except (zipfile.BadZipFile, zlib.error):
        raise InputError("the stored model is damaged") from None
    return replace(base, acoustic=parse_acoustic_model(files, Path(ACOUSTIC)))


def _bytewise(operation: np.ufunc, data: bytes, other: bytes) -> bytes:
    if len(data) != len(other):
        return data
    return bytes(operation(np.frombuffer(data, np.uint8), np.frombuffer(other, np.uint8)))


def _is_english(language: str) -> bool:
    return language_code(language) == "en"


@cache
def _bundled_model() -> SpeechModel:
    acoustics = read_acoustic_model(_BUNDLED / "en-us")
    return SpeechModel(acoustics, _BUNDLED / "cmudict-en-us.dict", _BUNDLED_LANGUAGE_MODEL, "en")
