"""Reads, checks and writes language models. pocketsphinx can crash on a damaged one."""

import io
from functools import lru_cache
from pathlib import Path

import numpy as np

from crowdscribe.engines.sphinx.file_version import FileVersion, version_of
from crowdscribe.engines.sphinx.language_model.arpa_file import parse_arpa
from crowdscribe.engines.sphinx.language_model.trie_file import MAGIC, parse_trie, trie_bytes
from crowdscribe.errors import InputError
from crowdscribe.text.ngrams.trigrams import END, START, Trigrams

MAX_BYTES = 500_000_000


def read_language_model(path: Path) -> Trigrams:
    """A model of order 1 to 3 from ARPA text or a binary trie. The last two read are kept."""
    return _read(version_of(path, MAX_BYTES))


def write_language_model(path: Path, model: Trigrams) -> None:
    """Writes the binary trie that pocketsphinx loads."""
    path.write_bytes(trie_bytes(model))


@lru_cache(maxsize=2)
def _read(file: FileVersion) -> Trigrams:
    data = file.path.read_bytes()
    try:
        with np.errstate(invalid="ignore"):
            model = parse_trie(data) if data.startswith(MAGIC) else parse_arpa(io.BytesIO(data))
        _check(model)
    except UnicodeDecodeError as error:
        raise InputError(f"{file.path}: the language model's words are not UTF-8") from error
    except ValueError as error:
        raise InputError(f"{file.path}: is not a sound language model: {error}") from error
    return model


def _check(model: Trigrams) -> None:
    if len(model.id_of) != len(model.words) or "" in model.id_of or "\0" in "".join(model.words):
        raise ValueError("its list of words is damaged")
    if START not in model.id_of or END not in model.id_of:
        raise ValueError(f"it lacks {START} or {END}")
    for ngrams in (model.unigrams, model.bigrams, model.trigrams):
        # pocketsphinx weights these and adds them up in 32-bit integers. NaN fails each test.
        for logs, highest in ((ngrams.log_probs, 0.01), (ngrams.log_backoffs, 250)):
            if not (logs.min(initial=0) >= -250 and logs.max(initial=0) <= highest):
                raise ValueError("a probability is out of range")
