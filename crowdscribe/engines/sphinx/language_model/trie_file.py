"""Sphinx's binary language model: a bit-packed trie, as in Heafield, "KenLM" (2011).

After the header come tables of 65,536 quantised values, the unigrams, the packed bigrams and
trigrams, and the words. An n-gram hangs under its last word, and logarithms are to base 1.0001.
"""

import struct

import numpy as np
from numpy.typing import NDArray

from crowdscribe.engines.sphinx.language_model.bit_records import pack, packed_size, unpack
from crowdscribe.text.ngrams.trigrams import MAX_WORDS, NO_NGRAMS, Ids, Logs, Ngrams, Trigrams

MAGIC = b"Trie Language Model"
MAX_NGRAMS = 2**25 - 2  # of one length; the format's pointers have 25 bits

_NATS_PER_UNIT = np.float32(np.log(1.0001))
_CODE_BITS = 16
_CODES = 2**_CODE_BITS
_UNIGRAM = np.dtype([("prob", "<f4"), ("backoff", "<f4"), ("next", "<u4")])


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self._rest = memoryview(data)

    def take(self, size: int) -> memoryview:
        if size > len(self._rest):
            raise ValueError("it is cut short")
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken

    def integer(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")


def parse_trie(data: bytes) -> Trigrams:
    """Raises ValueError, with the cause, if the structure is damaged."""
    cursor = _Cursor(data)
    cursor.take(len(MAGIC))
    order = cursor.integer(1)
    if not 1 <= order <= 3:
        raise ValueError(f"its order is {order}, and only orders 1 to 3 are read")
    counts = [cursor.integer() for _ in range(order)]
    size = counts[0]
    if not 1 <= size <= MAX_WORDS or max(counts) > MAX_NGRAMS:
        raise ValueError("its counts are out of range")
    tables = []
    if order > 1:
        cursor.take(4)
        tables = [
            np.frombuffer(cursor.take(4 * _CODES), "<f4") * _NATS_PER_UNIT
            for _ in range(2 * order - 3)
        ]
    unigrams = np.frombuffer(cursor.take(_UNIGRAM.itemsize * (size + 1)), _UNIGRAM)
    probs, backoffs = (unigrams[field][:size] * _NATS_PER_UNIT for field in ("prob", "backoff"))
    if order == 1:
        backoffs[:] = 0
    levels = [Ngrams(np.arange(size), probs, backoffs), NO_NGRAMS, NO_NGRAMS]
    pointers: NDArray[np.uint32] = unigrams["next"]
    for level in range(1, order):
        widths = _widths(counts, level)
        records = cursor.take(packed_size(counts[level] + 1, widths))
        # The header may claim more n-grams than there are, as the bundled model's does.
        count = int(pointers[-1])
        children: Ids = pointers[1:].astype(np.int64) - pointers[:-1]
        if pointers[0] != 0 or count > counts[level] or (children < 0).any():
            raise ValueError("its pointers are out of order")
        fields = unpack(records, count + 1, widths)
        if (fields[0][:count] >= size).any():
            raise ValueError("an n-gram has a word that is not listed")
        keys = np.repeat(levels[level - 1].keys * size, children)
        keys += fields[0][:count]
        if level < order - 1:
            probs, backoffs = tables[0].take(fields[2][:count]), tables[1].take(fields[1][:count])
            pointers = fields[3]
        else:
            probs, backoffs = tables[-1].take(fields[1][:count]), np.zeros(count, np.float32)
        levels[level] = Ngrams(keys, probs, backoffs)
    words = str(cursor.take(cursor.integer()), "utf-8").split("\0")
    if words[size:] != [""]:
        raise ValueError("its list of words is damaged")
    return Trigrams(tuple(words[:size]), *map(_in_order, levels))


def trie_bytes(model: Trigrams) -> bytes:
    """The model as an order-3 file. Bigrams' and trigrams' values are rounded to 16-bit codes."""
    size = len(model.words)
    bigrams, trigrams = model.bigrams, model.trigrams
    counts = [size, len(bigrams.keys), len(trigrams.keys)]
    unigrams = np.zeros(size + 1, _UNIGRAM)
    unigrams["prob"][:size] = model.unigrams.log_probs / _NATS_PER_UNIT
    unigrams["backoff"][:size] = model.unigrams.log_backoffs / _NATS_PER_UNIT
    unigrams["next"] = np.searchsorted(bigrams.keys, np.arange(size + 1) * size)
    prob_table, probs = _quantised(bigrams.log_probs)
    backoff_table, backoffs = _quantised(bigrams.log_backoffs)
    trigram_table, trigram_probs = _quantised(trigrams.log_probs)
    # Each level ends with one more record, whose pointer closes the last range.
    bigram_fields = [np.append(field, 0) for field in (bigrams.keys % size, backoffs, probs)]
    bigram_fields.append(np.append(np.searchsorted(trigrams.keys, bigrams.keys * size), counts[2]))
    trigram_fields = [np.append(field, 0) for field in (trigrams.keys % size, trigram_probs)]
    words = "".join(f"{word}\0" for word in model.words).encode()
    return b"".join(
        [
            MAGIC + struct.pack("<B4I", 3, *counts, 1),
            *(table.tobytes() for table in (prob_table, backoff_table, trigram_table)),
            unigrams.tobytes(),
            pack(bigram_fields, _widths(counts, 1)),
            pack(trigram_fields, _widths(counts, 2)),
            struct.pack("<I", len(words)) + words,
        ]
    )


def _widths(counts: list[int], level: int) -> list[int]:
    """A record is a word and a probability or, below the top, word, back-off, probability, next."""
    if level == len(counts) - 1:
        return [counts[0].bit_length(), _CODE_BITS]
    return [counts[0].bit_length(), _CODE_BITS, _CODE_BITS, counts[level + 1].bit_length()]


def _in_order(ngrams: Ngrams) -> Ngrams:
    """Sorts them in place. A few of the bundled model's are out of order."""
    keys = ngrams.keys
    if (keys[1:] < keys[:-1]).any():
        order = np.argsort(keys, kind="stable")
        moved = np.flatnonzero(order != np.arange(len(order)))
        for values in (keys, ngrams.log_probs, ngrams.log_backoffs):
            values[moved] = values[order[moved]]
    if (keys[1:] == keys[:-1]).any():
        raise ValueError("an n-gram is listed twice")
    return ngrams


def _quantised(logs: Logs) -> tuple[NDArray[np.float32], Ids]:
    """A table and each value's place in it: exact if they fit, else on an even grid."""
    units: Logs = (logs / _NATS_PER_UNIT).astype(np.float32)
    table = np.unique(units)
    if len(table) > _CODES:
        # Values far apart, such as that of "never", take one code each and leave the grid fine.
        step = 1.0
        while len(grid := np.unique(np.round(table / step))) > _CODES:
            step *= 1.25
        table, units = grid * step, np.round(units / step) * step
    return np.pad(table, (0, _CODES - len(table))).astype("<f4"), np.searchsorted(table, units)
