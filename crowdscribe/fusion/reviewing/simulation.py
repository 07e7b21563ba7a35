"""Simulated people's replies to sheets, for the demo and the benchmarks. Every rate is assumed."""

from random import Random
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from crowdscribe.fusion.reviewing.doubts import Kind
from crowdscribe.fusion.reviewing.sheets import NOTHING_SAID, Sheet
from crowdscribe.fusion.reviewing.spelling import in_place_of, letters, written_words
from crowdscribe.text.words import join_words


class Reviewer(NamedTuple):
    attention: float  # the share of the doubts and errors that they listen to at all


CAREFUL, CARELESS = Reviewer(1), Reviewer(0.05)

# Each by whether the word is marked.
_NOTICED = {True: 0.85, False: 0.6}
_SLIPS = {True: 0.04, False: 0.002}  # a right word is changed
_TYPED_RIGHT = 0.85
_CHOSEN_RIGHT, _BOTHERS_TO_TYPE = 0.88, 0.6


def simulated_reply(sheet: Sheet, said: str, person: Reviewer, random: Random) -> str:
    """`said` is what they would hear by listening closely."""
    if sheet.kind == Kind.CORRECT:
        return _corrected(sheet, said, person, random)
    heard = _facing(list(sheet.words), said)
    lines = []
    for doubt in sheet.doubts:
        truth = join_words(word for words in heard[doubt.first : doubt.stop] for word in words)
        offered = [one for one in doubt.options if letters(one) == letters(truth)]
        line = random.choice(doubt.options)
        if random.random() < person.attention:
            others = [one for one in doubt.options if one not in offered] or [NOTHING_SAID]
            if offered or not truth:
                right = random.random() < _CHOSEN_RIGHT
                line = (offered or [NOTHING_SAID])[0] if right else random.choice(others)
            elif random.random() < _BOTHERS_TO_TYPE:
                line = _typed(truth, random)
        lines.append(line)
    return "\n".join(lines)


def _corrected(sheet: Sheet, said: str, person: Reviewer, random: Random) -> str:
    shown, marked = sheet.shown_words(), {doubt.first for doubt in sheet.doubts}
    words = []
    for at, (word, heard) in enumerate(zip(shown, _facing(shown, said), strict=True)):
        truth = join_words(heard)
        if letters(word) == letters(truth):
            slips = random.random() < _SLIPS[at in marked] * person.attention
            words.append(_misheard(word, random) if slips else word)
        elif random.random() < _NOTICED[at in marked] * person.attention:
            words.append(truth and in_place_of(word, _typed(truth, random)))
        else:
            words.append(word)
    return join_words(filter(None, words))


def _facing(shown: list[str], said: str) -> list[list[str]]:
    """What was said in each shown word's place. A word that is lacking goes with its neighbour."""
    spoken = written_words(said)
    facing: list[list[str]] = [[] for _ in shown]
    for edit in Levenshtein.opcodes(list(map(letters, shown)), list(map(letters, spoken))):
        for step, word in enumerate(spoken[edit.dest_start : edit.dest_end]):
            facing[max(min(edit.src_start + step, edit.src_end - 1), 0)].append(word)
    return facing


def _typed(truth: str, random: Random) -> str:
    return truth if random.random() < _TYPED_RIGHT else _misheard(truth, random)


def _misheard(word: str, random: Random) -> str:
    at = random.randrange(len(word))
    return word[:at] + random.choice("aeiou") + word[at:]
