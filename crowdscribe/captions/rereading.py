"""Reads typing as it comes, when a word may change the last ones: "$3", and then "billion"."""

from typing import NamedTuple

from rapidfuzz.distance import Prefix

from crowdscribe.text.normalise import spoken_words

_CONTEXT = 4  # typed words


class Reading(NamedTuple):
    taken_back: int  # how many of the typist's last spoken words these replace
    words: list[str]
    recent: list[str]  # for the next call


def read_next(recent: list[str], typed: str, unfixed: int, language: str) -> Reading:
    """Only a typist's `unfixed` last words can be taken back."""
    alone = spoken_words(typed, language)
    if not alone and typed.endswith(":") and typed[0].isupper():  # A speaker's label.
        return Reading(0, [], [])
    before = spoken_words(" ".join(recent), language)
    after = spoken_words(" ".join([*recent, typed]), language)
    kept = Prefix.similarity(before, after)
    if len(before) - kept > unfixed:
        return Reading(0, alone, [typed])
    return Reading(len(before) - kept, after[kept:], [*recent, typed][-_CONTEXT:])
