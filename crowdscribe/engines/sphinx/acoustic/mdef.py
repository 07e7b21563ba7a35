"""Read an mdef in its text or binary form, and write it in the binary form."""

import re
from functools import lru_cache

import numpy as np

from crowdscribe.audio.samples import Integers
from crowdscribe.engines.sphinx.acoustic.phones import POSITION_LETTERS, SILENCE, Phones
from crowdscribe.engines.sphinx.acoustic.reader import Reader, int32_bytes, require
from crowdscribe.errors import InputError

MAX_PHONES = 128
MAX_SENONES = 32_767
_MAX_SENONE_SEQUENCES = 65_534
_UNIT = np.dtype([("sequence", "<i4"), ("matrix", "<i4"), ("context", "u1", 4)])
_TREE_NODE = np.dtype([("context", "<i2"), ("children", "<i2"), ("target", "<i4")])


@lru_cache(maxsize=4)
def read_mdef(data: bytes) -> Phones:
    phones = _read_binary(data) if data[:4] in (b"BMDF", b"FDMB") else _read_text(data)
    _check(phones)
    return phones


@lru_cache(maxsize=4)
def mdef_bytes(phones: Phones) -> bytes:
    count = len(phones.names)
    sequences, sequence_of_unit = _distinct_rows(phones.senones)
    units = np.zeros(len(phones.senones), _UNIT)
    units["sequence"] = sequence_of_unit
    units["matrix"] = phones.transition_matrix
    units["context"][:count, 0] = phones.fillers
    units["context"][count:] = phones.triphones
    tree = _context_tree(phones)
    names = b"".join(name.encode() + b"\0" for name in phones.names)
    return b"".join(
        [
            b"BMDF" + int32_bytes(1, 0),  # the format's version, and no description
            int32_bytes(count, len(units), phones.states, count * phones.states),
            int32_bytes(phones.senone_count, phones.transition_matrix.max() + 1, len(sequences)),
            int32_bytes(3, len(tree) // _TREE_NODE.itemsize, phones.index[SILENCE]),
            names + bytes(-len(names) % 4),
            tree,
            units.tobytes(),
            int32_bytes(sequences.size) + sequences.astype("<u2").tobytes(),
        ]
    )


def _read_binary(data: bytes) -> Phones:
    reader = Reader(data, 4, "<" if data[:4] == b"BMDF" else ">")
    version, description_length = reader.integers(2)
    require(version == 1, f"version {version} of the format is not supported")
    reader.raw(description_length)
    count, unit_count, states, _, _, _, sequence_count, _, tree_nodes, _ = reader.integers(10)
    require(0 < count <= min(MAX_PHONES, unit_count), f"it must have 1 to {MAX_PHONES} phones")
    require(states > 0 and sequence_count > 0, "its phones have no states")
    names = data[reader.position :].split(b"\0", count)[:count]
    length = sum(len(name) + 1 for name in names)
    reader.raw(length + -length % 4)
    reader.array(_TREE_NODE, tree_nodes)  # Only an index of what follows.
    units = reader.array(_UNIT, unit_count)
    require(reader.integers(1) == [sequence_count * states], "the sizes in its header disagree")
    sequences = reader.array(np.uint16, sequence_count * states).reshape(-1, states)
    reader.finish()
    require(_all_below(units["sequence"], sequence_count), "a phone has no senones")
    return Phones(
        names=tuple(name.decode(errors="replace") for name in names),
        fillers=tuple(bool(flag) for flag in units["context"][:count, 0]),
        triphones=units["context"][count:].astype(np.int32),
        senones=sequences[units["sequence"]].astype(np.int32),
        transition_matrix=units["matrix"].astype(np.int32),
    )


def _read_text(data: bytes) -> Phones:
    lines = enumerate(data.decode("utf-8-sig", errors="replace").splitlines(), 1)
    rows = [(number, line.split()) for number, line in lines if line.strip()[:1] not in ("", "#")]
    require(len(rows) > 7 and rows[0][1] == ["0.3"], "not a Sphinx model definition")
    sizes = {row[-1]: int(row[0]) for _, row in rows[1:7] if re.fullmatch("[0-9]{1,9}", row[0])}
    count, rows = sizes.get("n_base", 0), rows[7:]
    require(0 < count <= MAX_PHONES, f"it must have 1 to {MAX_PHONES} phones")
    require(len(rows) == count + sizes.get("n_tri", -1) >= count, "the file is cut short")
    index = {row[0]: number for number, (_, row) in enumerate(rows[:count])}
    triphones, numbers = [], []
    for unit, (line, row) in enumerate(rows):
        try:
            base, left, right, position, _, *states, end = row
            if end != "N" or len(row) != len(rows[0][1]) or len(states) < 2:
                raise ValueError
            numbers.append([min(max(int(state), -1), 2**30) for state in states])
            if unit >= count:
                place = POSITION_LETTERS.index(position)
                triphones.append((place, index[base], index[left], index[right]))
        except (ValueError, KeyError):
            raise InputError(f"line {line} is not a phone's definition") from None
    table = np.array(numbers, np.int32)
    return Phones(
        names=tuple(row[0] for _, row in rows[:count]),
        fillers=tuple(row[4] == "filler" for _, row in rows[:count]),
        triphones=np.array(triphones, np.int32).reshape(-1, 4),
        senones=table[:, 1:],
        transition_matrix=table[:, 0],
    )


def _check(phones: Phones) -> None:
    count, names = len(phones.names), phones.names
    require(all(re.fullmatch(r"[^\s\0\ufffd]+", name) for name in names), "a name is damaged")
    # pocketsphinx finds a phone by binary search.
    require(list(names) == sorted(set(names)), "its base phones are not distinct and in order")
    require(SILENCE in names, f"it has no phone {SILENCE}")
    require(phones.states <= 5, "pocketsphinx allows 5 states a phone at most")
    require(_all_below(phones.senones, MAX_SENONES), "a senone's number is out of range")
    require(np.bincount(phones.senones.ravel()).all(), "a senone belongs to no phone")
    require(
        np.array_equal(phones.senones[:count].ravel(), np.arange(count * phones.states)),
        "the base phones' senones do not come first",
    )
    require(_all_below(phones.transition_matrix, MAX_SENONES), "a transition matrix is unknown")
    require(
        _all_below(phones.triphones[:, 0], 4) and _all_below(phones.triphones[:, 1:], count),
        "a triphone's context is unknown",
    )
    distinct = len(_distinct_rows(phones.triphones)[0])
    require(distinct == len(phones.triphones), "a triphone is defined twice")
    require(
        len(_distinct_rows(phones.senones)[0]) <= _MAX_SENONE_SEQUENCES,
        "it has more distinct triphones than pocketsphinx allows",
    )


def _all_below(values: Integers, limit: int) -> bool:
    return bool(((values >= 0) & (values < limit)).all())


def _distinct_rows(rows: Integers) -> tuple[Integers, Integers]:
    """np.unique(rows, axis=0, return_inverse=True), ten times faster."""
    order = np.lexsort(rows.T[::-1])
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (np.diff(rows[order], axis=0) != 0).any(axis=1)
    inverse = np.empty(len(rows), np.int64)
    inverse[order] = np.cumsum(is_new) - 1
    return rows[order[is_new]], inverse


def _context_tree(phones: Phones) -> bytes:
    """pocketsphinx's index of triphones, level by level: position, base, left, right."""
    count = len(phones.names)
    position, base, left, right = phones.triphones.astype(np.int64).T
    keys = ((position * count + base) * count + left) * count + right
    order = np.argsort(keys)
    levels = [np.arange(4), np.arange(4 * count), np.unique(keys // count), keys[order]]
    tree, nodes_so_far = b"", 0
    for depth, level in enumerate(levels):
        nodes = np.zeros(len(level), _TREE_NODE)
        nodes["context"] = level % count if depth else level
        nodes_so_far += len(level)
        if depth == 3:
            nodes["target"] = count + order
        else:
            parents = levels[depth + 1] // count
            first = np.searchsorted(parents, level)
            nodes["children"] = np.searchsorted(parents, level, side="right") - first
            nodes["target"] = np.where(nodes["children"] > 0, nodes_so_far + first, -1)
        tree += nodes.tobytes()
    return tree
