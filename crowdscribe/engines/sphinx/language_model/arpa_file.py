"""The ARPA text format for back-off language models."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from crowdscribe.engines.sphinx.language_model.trie_file import MAX_NGRAMS
from crowdscribe.text.ngrams.trigrams import (
    MAX_WORDS,
    NEVER,
    NO_NGRAMS,
    UNKNOWN,
    Ngrams,
    Trigrams,
    columns_of,
    keys_of,
)


@dataclass
class _Section:
    length: int
    promised: int
    ids: "array[int]" = field(default_factory=lambda: array("i"))
    values: "array[float]" = field(default_factory=lambda: array("f"))  # probability, back-off

    def add(self, parts: list[bytes], id_of: dict[bytes, int]) -> None:
        if len(parts) - self.length not in (1, 2):
            raise ValueError(f"this is not a {self.length}-gram")
        words = parts[1 : self.length + 1]
        if self.length == 1:
            id_of.setdefault(words[0], len(id_of))
        try:
            self.ids.extend([id_of[word] for word in words])
            self.values.append(float(parts[0]))
            self.values.append(float(parts[-1]) if len(parts) == self.length + 2 else 0)
        except KeyError as error:
            raise ValueError("a word is not among the 1-grams") from error
        except ValueError as error:
            raise ValueError("a probability is not a number") from error

    def ngrams(self, size: int) -> Ngrams:
        ids = np.array(self.ids, np.int64).reshape(-1, self.length)
        if len(ids) != self.promised:
            raise ValueError(f"it promises {self.promised} {self.length}-grams and has {len(ids)}")
        keys, order = np.unique(keys_of(list(ids.T), size), return_index=True)
        if len(keys) != len(ids):
            raise ValueError(f"a {self.length}-gram is listed twice")
        logs = np.maximum(np.array(self.values, np.float64).reshape(-1, 2) * np.log(10), NEVER)
        return Ngrams(keys, logs[order, 0], logs[order, 1])


def parse_arpa(lines: Iterable[bytes]) -> Trigrams:
    """Raises ValueError, with the line and the cause, unless it is a model of order 1 to 3."""
    numbered = enumerate(lines, 1)
    if not any(line.strip().endswith(b"\\data\\") for _, line in numbered):
        raise ValueError("it is neither ARPA text nor Sphinx's binary trie")
    sections: dict[int, _Section] = {}
    id_of: dict[bytes, int] = {}
    current = None
    for number, line in numbered:
        parts = line.split()
        if parts == [b"\\end\\"]:
            break
        try:
            if parts and current and parts[0][:1] != b"\\":
                current.add(parts, id_of)
            elif parts:
                current = _read_heading(b"".join(parts), sections)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from error
    else:
        raise ValueError("it is cut short: there is no \\end\\")
    if not id_of:
        raise ValueError("it has no words")
    levels = [sections[n].ngrams(len(id_of)) if n in sections else NO_NGRAMS for n in (1, 2, 3)]
    # A model's longest n-grams are nobody's history, whatever weights the file gives them.
    levels[max(sections) - 1].log_backoffs[:] = 0
    return _with_implied_bigrams(Trigrams(tuple(word.decode() for word in id_of), *levels))


def _read_heading(line: bytes, sections: dict[int, _Section]) -> _Section | None:
    if count := re.fullmatch(rb"ngram([1-9])=(\d{1,12})", line):
        length, promised = int(count[1]), int(count[2])
        if length > 3:
            raise ValueError(f"it has {length}-grams, and only orders 1 to 3 are read")
        if promised > (limit := MAX_WORDS if length == 1 else MAX_NGRAMS):
            raise ValueError(f"it is over the limit of {limit:,} {length}-grams")
        sections[length] = _Section(length, promised)
        return None
    heading = re.fullmatch(rb"\\([1-3])-grams:", line)
    if not heading or int(heading[1]) not in sections:
        raise ValueError("this is not a count or a counted section's heading")
    return sections[int(heading[1])]


def _with_implied_bigrams(model: Trigrams) -> Trigrams:
    """Pruning may drop the bigram that a trigram hangs under. Listing it changes no result."""
    size = len(model.words)
    missing = np.setdiff1d(model.trigrams.keys // size, model.bigrams.keys)
    logs = model.log_probs(np.full(len(missing), UNKNOWN), *columns_of(missing, 2, size))
    places = np.searchsorted(model.bigrams.keys, missing)
    bigrams = Ngrams(
        np.insert(model.bigrams.keys, places, missing),
        np.insert(model.bigrams.log_probs, places, logs),
        np.insert(model.bigrams.log_backoffs, places, 0),
    )
    return Trigrams(model.words, model.unigrams, bigrams, model.trigrams)
