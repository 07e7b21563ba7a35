"""Reads typing as it comes, when a word may change the last ones: "$3", and then "billion"."""

from typing import NamedTuple

from rapidfuzz.distance import Prefix

from crowdscribe.text.normalise import spoken_words

_CONTEXT, _LONGEST_TAG = 4, 16  # typed words
_LABEL = "Speaker:"


class Reading(NamedTuple):
    taken_back: int  # how many of the typist's last spoken words these replace
    words: list[str]
    recent: list[str]  # for the next call


def read_next(recent: list[str], typed: str, unfixed: int, language: str) -> Reading:
    """Only a typist's `unfixed` last words can be taken back."""
    # Typists seldom end their sentences, and a label among such typing is known by an earlier one.
    before = spoken_words(" ".join([_LABEL, *recent]), language)
    after = spoken_words(" ".join([_LABEL, *recent, typed]), language)
    kept = Prefix.similarity(before, after)
    if len(before) - kept > unfixed:
        return Reading(0, spoken_words(typed, language), [typed])
    text = " ".join(recent := [*recent, typed])
    context = _LONGEST_TAG if text.rfind("[") > text.rfind("]") else _CONTEXT
    return Reading(len(before) - kept, after[kept:], recent[-context:])
