"""Taking a planted error out of what a person typed, with every trace of it.

Their other edits stay. Where an edit cannot be told apart from the planted error, the draft's own
words come back: a correction that is lost costs little, and an error that is let in is our own.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from crowdscribe.fusion.reviewing.spelling import core, in_place_of, letters, written_words
from crowdscribe.text.words import join_words

_SHORT_EDIT = 3  # words
_ALIKE, _ALIKE_WITHIN = 60, 75  # percent


class Weeded(NamedTuple):
    text: str
    mended: bool


def weed(words: Sequence[str], at: int, decoy: str, typed: str) -> Weeded:
    """`words` are the draft's own, and the person saw `decoy` in place of the one `at`."""
    own = [piece for word in words for piece in written_words(word)]
    place = sum(len(written_words(word)) for word in words[:at])
    theirs, known = written_words(typed), list(map(letters, own))
    keys, right, wrong = list(map(letters, theirs)), letters(words[at]), letters(decoy)
    runs = list(_runs(known, [right if key == wrong else key for key in keys]))
    edit = next(range(0) if same else new for same, old, new in runs if place in old)
    traces = _traces(keys, set(known), right, wrong, edit)
    kept: list[str] = []
    mended = False
    for same, old, new in runs:
        if same:
            for there, here in zip(old, new, strict=True):
                mended |= there == place and keys[here] == right
                traced = here in traces
                kept.append(in_place_of(theirs[here], core(own[there])) if traced else theirs[here])
            continue
        if place in old:
            mended = any(_is_nearer(keys[here], right, wrong) for here in new)
        if max(len(old), len(new)) > _SHORT_EDIT:
            for traced, places in groupby(new, traces.__contains__):
                kept += [own[place]] if traced else [theirs[here] for here in places]
        elif place in old or traces.intersection(new):
            kept += own[old.start : old.stop]
        else:
            kept += theirs[new.start : new.stop]
    return Weeded(join_words(kept), mended and wrong not in keys)


def _runs(own: list[str], theirs: list[str]) -> Iterator[tuple[bool, range, range]]:
    """Stretches that are the same and that are not, by turns, with their places in each."""
    for same, group in groupby(Indel.opcodes(own, theirs), lambda edit: edit.tag == "equal"):
        edits = list(group)
        first, last = edits[0], edits[-1]
        yield same, range(first.src_start, last.src_end), range(first.dest_start, last.dest_end)


def _traces(keys: list[str], known: set[str], right: str, wrong: str, edit: range) -> set[int]:
    """The typed words that are the decoy: half mended, run into another, or in pieces.

    `edit` has those that were typed in its place. Elsewhere, a word that is merely like it is the
    person's own.
    """
    halves = {right[:cut] + wrong[cut:] for cut in range(len(wrong))}
    new = [at for at, key in enumerate(keys) if key not in known]
    found = {at for at in new if keys[at] in halves}
    alike = [
        at for at in new if at in edit and any(_resembles(keys[at], one) for one in (wrong, right))
    ]
    found.update(sorted(alike, key=lambda at: -fuzz.ratio(keys[at], wrong))[:1])
    owners = [at for at, key in enumerate(keys) for _ in key]
    joined, start = "".join(keys), -1
    while (start := joined.find(wrong, start + 1)) >= 0:
        found.update(owners[start : start + len(wrong)])
    return found


def _resembles(key: str, target: str) -> bool:
    if len(key) > len(target) and fuzz.partial_ratio(target, key) >= _ALIKE_WITHIN:
        return True
    return fuzz.ratio(target, key) >= _ALIKE


def _is_nearer(key: str, right: str, wrong: str) -> bool:
    return fuzz.ratio(key, right) > max(fuzz.ratio(key, wrong), _ALIKE)
