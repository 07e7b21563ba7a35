"""Two sets of changes to one text, put together word by word.

>>> merge("we bot bred", ours="we bought bred", theirs="We bot bread.")
Merged(text='We bought bread.', clashed=False)
"""

from collections import defaultdict
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from crowdscribe.text.words import split_unspaced

_PUNCTUATION = regex.compile(r"[\p{P}\s]")


class Merged(NamedTuple):
    text: str
    clashed: bool  # Both changed the same place, and there ours stands.


class _Changes(NamedTuple):
    words: dict[int, str]  # by their place in the base; "" where one was deleted
    inserts: dict[int, str]  # by the place that they stand before

    def surround(self, gap: int, length: int) -> bool:
        """Whether the words on either side of this gap were changed."""
        beside = [at for at in (gap - 1, gap) if 0 <= at < length]
        return bool(beside) and all(at in self.words for at in beside)


def merge(base: str, ours: str, theirs: str) -> Merged:
    if theirs in (base, ours) or ours == base:
        return Merged(theirs if ours == base else ours, False)
    words = _tokens(base)
    our, their = _changes(words, _tokens(ours)), _changes(words, _tokens(theirs))
    both = our.words.keys() & their.words.keys()
    clashed = any(our.words[at] != their.words[at] for at in both)
    merged = []
    for at in range(len(words) + 1):
        mine, other = our.inserts.get(at, ""), their.inserts.get(at, "")
        if mine != other:
            if other and (mine or both & {at - 1, at} or our.surround(at, len(words))):
                clashed, other = True, ""
            clashed |= bool(mine) and their.surround(at, len(words))
        merged.append(mine or other)
        if at < len(words):
            merged.append(our.words.get(at, their.words.get(at, words[at])))
    return Merged("".join(merged).strip(), clashed)


def _tokens(text: str) -> list[str]:
    """Each with the space before it, if it has one."""
    chunks = map(split_unspaced, text.split())
    return [token for first, *rest in chunks for token in (f" {first}", *rest)]


def _changes(base: list[str], changed: list[str]) -> _Changes:
    # Case and punctuation are no guide to which word is which.
    bare = [[_PUNCTUATION.sub("", word).casefold() for word in side] for side in (base, changed)]
    changes = _Changes({}, defaultdict(str))
    for edit in Levenshtein.opcodes(*bare):
        new = changed[edit.dest_start : edit.dest_end]
        if edit.tag == "insert":
            changes.inserts[edit.src_start] += "".join(new)
        for step, at in enumerate(range(edit.src_start, edit.src_end)):
            if (word := new[step] if new else "") != base[at]:
                changes.words[at] = word
    return changes
