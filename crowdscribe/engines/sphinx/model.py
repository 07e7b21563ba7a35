"""A speech model: acoustics, a dictionary and perhaps a language model.

On disk it is a folder of acoustic/, words.dict and, optionally, language.lm.bin.
"""

import hashlib
import io
import shutil
import zipfile
import zlib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from crowdscribe.audio.samples import Audio
from crowdscribe.engines.destination import replacing
from crowdscribe.engines.interface import Aligner, Listener, Recogniser, Trainer
from crowdscribe.engines.sphinx import bundled
from crowdscribe.engines.sphinx.acoustic.model import (
    FILES,
    AcousticModel,
    parse_acoustic_model,
    read_acoustic_model,
)
from crowdscribe.engines.sphinx.language_model.files import (
    read_language_model,
    write_language_model,
)
from crowdscribe.engines.sphinx.pronunciation.dictionary import check_dictionary, write_dictionary
from crowdscribe.engines.sphinx.pronunciation.lexicon import Lexicon, load_lexicon
from crowdscribe.errors import InputError
from crowdscribe.text.languages import language_code
from crowdscribe.text.ngrams.trigrams import Trigrams

ACOUSTIC, DICTIONARY, LANGUAGE_MODEL = "acoustic", "words.dict", "language.lm.bin"
_NOTE = "README.txt"
_NOTE_TEXT = """A speech model written by crowdscribe. In this folder, pocketsphinx loads it with:

    from pocketsphinx import Decoder
    decoder = Decoder(hmm="acoustic", dict="words.dict"{language_model})
"""


@dataclass(frozen=True, eq=False)
class SphinxModel:
    """Its methods import pocketsphinx and numba, which whoever only copies a model does without."""

    acoustic: AcousticModel
    dictionary: Path
    language_model: Path | None  # needed to decode, but not to align
    language: str

    @cached_property
    def lexicon(self) -> Lexicon:
        return load_lexicon(self.dictionary, self.language)

    @cached_property
    def fingerprint(self) -> str:
        parts = [self.acoustic.fingerprint, self.language]
        for path in filter(None, [self.dictionary, self.language_model]):
            with path.open("rb") as file:
                parts.append(hashlib.file_digest(file, "sha256").hexdigest())
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()

    @property
    def can_recognise(self) -> bool:
        return self.language_model is not None

    def trigrams(self) -> Trigrams | None:
        return read_language_model(self.language_model) if self.language_model else None

    def recogniser(self, thorough: bool = False) -> Recogniser:
        from crowdscribe.engines.sphinx.decoding import SphinxRecogniser

        return SphinxRecogniser(self, thorough)

    def listener(self) -> Listener:
        from crowdscribe.engines.sphinx.listener import SphinxListener

        return SphinxListener(self)

    def aligner(self, clip: Audio) -> Aligner:
        from crowdscribe.engines.sphinx.alignment.aligner import ClipAligner

        return ClipAligner(self, clip)

    def trainer(self) -> Trainer:
        from crowdscribe.engines.sphinx.adaptation.trainer import SphinxTrainer

        return SphinxTrainer(self)

    def save(self, folder: Path, *, afresh: bool = False) -> None:
        check_destination(folder)
        with replacing(folder) as new:
            self.acoustic.write(new / ACOUSTIC)
            if afresh:
                write_dictionary(new / DICTIONARY, self.lexicon.dictionary)
            else:
                shutil.copyfile(self.dictionary, new / DICTIONARY)
            argument = ""
            if self.language_model and self.language_model != bundled.LANGUAGE_MODEL:
                if afresh:
                    write_language_model(
                        new / LANGUAGE_MODEL, read_language_model(self.language_model)
                    )
                else:
                    shutil.copyfile(self.language_model, new / LANGUAGE_MODEL)
                argument = f', lm="{LANGUAGE_MODEL}"'
            (new / _NOTE).write_text(_NOTE_TEXT.format(language_model=argument), encoding="utf-8")

    def changes_from(self, base: Self) -> bytes:
        """A ZIP of the differences between their files."""
        before, buffer = base.acoustic.to_files(), io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.comment = base.acoustic.fingerprint.encode()
            for name, data in sorted(self.acoustic.to_files().items()):
                if data != before.get(name):
                    difference = _bytewise(np.subtract, data, before.get(name, b""))
                    archive.writestr(zipfile.ZipInfo(name), difference, zipfile.ZIP_DEFLATED, 1)
        return buffer.getvalue()

    def with_changes(self, changes: bytes) -> Self:
        files = self.acoustic.to_files()
        try:
            with zipfile.ZipFile(io.BytesIO(changes)) as archive:
                if archive.comment != self.acoustic.fingerprint.encode():
                    raise InputError("the stored model was adapted from another base model")
                for name in archive.namelist():
                    files[name] = _bytewise(np.add, archive.read(name), files.get(name, b""))
        except (zipfile.BadZipFile, zlib.error):
            raise InputError("the stored model is damaged") from None
        return replace(self, acoustic=parse_acoustic_model(files, Path(ACOUSTIC)))

    def with_words(self, folder: Path) -> Self:
        own = folder / LANGUAGE_MODEL
        language_model = own if own.exists() else self.language_model
        return replace(self, dictionary=folder / DICTIONARY, language_model=language_model)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle leaves the caches behind."""
        return SphinxModel, (self.acoustic, self.dictionary, self.language_model, self.language)


def load_model(folder: Path | None = None, language: str = "en") -> SphinxModel:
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
) -> SphinxModel:
    """Read and check a model. An English one with no language model gets the bundled one."""
    acoustics = read_acoustic_model(acoustic)
    if not dictionary.is_file():
        raise InputError(f"{dictionary}: the file is missing")
    check_dictionary(dictionary, acoustics.phones.names)
    if language_model:
        read_language_model(language_model)
    elif _is_english(language) and acoustics.phones.names == _bundled_model().acoustic.phones.names:
        language_model = bundled.LANGUAGE_MODEL
    return SphinxModel(acoustics, dictionary, language_model, language)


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


def _bytewise(operation: np.ufunc, data: bytes, other: bytes) -> bytes:
    if len(data) != len(other):
        return data
    return bytes(operation(np.frombuffer(data, np.uint8), np.frombuffer(other, np.uint8)))


def _is_english(language: str) -> bool:
    return language_code(language) == "en"


@cache
def _bundled_model() -> SphinxModel:
    acoustics = read_acoustic_model(bundled.ACOUSTIC)
    return SphinxModel(acoustics, bundled.DICTIONARY, bundled.LANGUAGE_MODEL, "en")
