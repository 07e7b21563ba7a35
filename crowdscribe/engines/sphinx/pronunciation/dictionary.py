"""Sphinx pronunciation dictionaries: a word and its phones on each line, alternates as word(2)."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from crowdscribe.engines.sphinx.file_version import FileVersion, version_of
from crowdscribe.errors import InputError

MAX_BYTES = 100_000_000
MAX_PHONES = 200  # in one word

Pronunciation = tuple[str, ...]

_COMMENTS = ("##", ";;")
_RESERVED = {"<s>", "</s>", "<sil>"}


class Dictionary(Mapping[str, tuple[Pronunciation, ...]]):
    """Each word's pronunciations, in file order. Lines are split into phones only on demand."""

    def __init__(self, text: str) -> None:
        self._phones: dict[str, str] = {}  # a line for each pronunciation
        for line in text.split("\n"):
            parts = line.split(None, 1)
            if len(parts) == 2 and not line.startswith(_COMMENTS):
                word, phones = parts
                if word[-1] == ")":
                    word = _base_word(word)
                known = self._phones.get(word)
                self._phones[word] = f"{known}\n{phones}" if known else phones

    def __getitem__(self, word: str) -> tuple[Pronunciation, ...]:
        return tuple(tuple(line.split()) for line in self._phones[word].split("\n"))

    def __contains__(self, word: object) -> bool:
        return word in self._phones

    def __iter__(self) -> Iterator[str]:
        return iter(self._phones)

    def __len__(self) -> int:
        return len(self._phones)

    def uses(self, phones: Collection[str]) -> bool:
        """Whether each of these phones is in some word."""
        unseen = set(phones)
        for pronunciations in self._phones.values():
            unseen.difference_update(pronunciations.split())
            if not unseen:
                return True
        return False


def read_dictionary(path: Path) -> Dictionary:
    """The last few read are kept."""
    return _read(version_of(path, MAX_BYTES))


def write_dictionary(path: Path, entries: Mapping[str, Sequence[Pronunciation]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for word, pronunciations in entries.items():
            for number, phones in enumerate(pronunciations, 1):
                label = word if number == 1 else f"{word}({number})"
                file.write(f"{label} {' '.join(phones)}\n")


def check_dictionary(path: Path, phones: Collection[str]) -> None:
    """Raises InputError unless pocketsphinx can use every word with a model of these phones."""
    known = frozenset(phones)
    words: set[str] = set()
    for number, line in enumerate(_text(version_of(path, MAX_BYTES)).split("\n"), 1):
        if line.strip() and not line.startswith(_COMMENTS):
            if cause := _fault(line, known, words):
                raise InputError(f"{path}, line {number}: {cause}")
            words.add(line.split()[0])
    if not words:
        raise InputError(f"{path}: the dictionary has no words")


def _fault(line: str, known: frozenset[str], earlier_words: set[str]) -> str | None:
    if not line.replace("\t", " ").removesuffix("\r").isprintable():
        return "there is an invisible character, or a space of an unusual kind"
    word, *phones = line.split()
    if word in _RESERVED:
        return f"{word} is reserved, and belongs in the model's noisedict"
    if not 1 <= len(phones) <= MAX_PHONES:
        return f"{word[:50]!r} has {len(phones)} phones, and must have 1 to {MAX_PHONES}"
    if not known.issuperset(phones):
        return f"the acoustic model has no phone {min(set(phones) - known)[:50]!r}"
    if word[-1] == ")" and _base_word(word) != word and _base_word(word) not in earlier_words:
        return f"the alternate {word[:50]!r} comes before its word"
    return None


@lru_cache(maxsize=4)
def _read(file: FileVersion) -> Dictionary:
    return Dictionary(_text(file))


def _text(file: FileVersion) -> str:
    # pocketsphinx compares bytes, so a dictionary in another encoding would match no transcript.
    data = file.path.read_bytes()
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file.path}, line {line}: the dictionary is not in UTF-8") from error


def _base_word(label: str) -> str:
    return re.sub(r"(?<=.)\([^(]*\)$", "", label)
