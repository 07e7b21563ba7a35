"""Letter-to-sound rules for any phone set, learned from a dictionary.

The rules are an IGTree (Daelemans, van den Bosch and Weijters, 1997): a letter has the commonest
sound among the dictionary's letters that share the most context with it. Words are read from the
end, because endings decide the stress, and the sounds already chosen are part of the context.
"""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from crowdscribe.engines.sphinx.pronunciation.dictionary import Pronunciation
from crowdscribe.engines.sphinx.pronunciation.letter_alignment import Codes, align_letters

MAX_WORD_LETTERS = 50
_MAX_ALPHABET = 200
_LETTER, _SOUND = 0, 1
# What is asked about a letter's surroundings, and at which offset, most telling first.
_QUESTIONS = [
    (_LETTER, 0),
    (_LETTER, 1),
    (_SOUND, 1),
    (_LETTER, -1),
    (_LETTER, 2),
    (_SOUND, 2),
    (_LETTER, -2),
    (_LETTER, 3),
    (_SOUND, 3),
    (_LETTER, -3),
    (_LETTER, 4),
    (_LETTER, -4),
    (_LETTER, 5),
    (_LETTER, -5),
]
_MARGIN = 5
_ANSWERS = 2**24  # more than there are letters or sounds


@dataclass(frozen=True, eq=False)
class LetterToSound:
    """A tree whose root is node 0. Node i + 1 hangs from parents[i] by answers[i]."""

    alphabet: str
    phones: tuple[str, ...]
    parents: Codes
    answers: Codes
    sounds: Codes

    def guess(self, word: str) -> Pronunciation:
        """Empty if the word has a letter that the dictionary lacked, even without its accent."""
        spelled = "".join(map(self._known_form, unicodedata.normalize("NFC", word.lower())))
        codes = [self.alphabet.find(letter) + 1 for letter in spelled]
        if 0 in codes or len(codes) > MAX_WORD_LETTERS:
            return ()
        letters = [0] * _MARGIN + codes + [0] * _MARGIN
        context = letters, [0] * len(letters)
        branches = self._branches
        for place in reversed(range(_MARGIN, _MARGIN + len(codes))):
            node = 0
            for kind, offset in _QUESTIONS:
                branch = branches.get(node * _ANSWERS + context[kind][place + offset])
                if branch is None:
                    break
                node = branch
            context[_SOUND][place] = int(self.sounds[node - 1]) if node else 0
        base = len(self.phones) + 1
        pairs = (divmod(sound, base) for sound in context[_SOUND])
        return tuple(self.phones[phone - 1] for pair in pairs for phone in pair if phone)

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            alphabet=self.alphabet,
            phones=self.phones,
            parent_steps=np.diff(self.parents, prepend=0).astype(np.int32),
            answers=self.answers.astype(np.int32),
            sounds=self.sounds.astype(np.int32),
        )

    @classmethod
    def load(cls, path: Path) -> "LetterToSound":
        with np.load(path) as saved:
            parents = np.cumsum(saved["parent_steps"], dtype=np.int64)
            phones = tuple(saved["phones"].tolist())
            return cls(str(saved["alphabet"]), phones, parents, saved["answers"], saved["sounds"])

    @cached_property
    def _branches(self) -> dict[int, int]:
        keys = (self.parents * _ANSWERS + self.answers).tolist()
        return dict(zip(keys, range(1, len(keys) + 1), strict=True))

    def _known_form(self, letter: str) -> str:
        if letter in self.alphabet:
            return letter
        parts = unicodedata.normalize("NFKD", letter.casefold())
        return "".join(part for part in parts if not unicodedata.combining(part) and part != "'")


def learn_letter_to_sound(dictionary: Mapping[str, Sequence[Pronunciation]]) -> LetterToSound:
    """Learns from each word's first pronunciation. Abbreviations such as "a.m." are left out."""
    spellings = {word: unicodedata.normalize("NFC", word.lower()) for word in dictionary}
    counts = Counter("".join(spellings.values()))
    letters = [c for c in sorted(counts) if c == "'" or unicodedata.category(c)[0] in "LM"]
    alphabet = "".join(sorted(sorted(letters, key=lambda c: -counts[c])[:_MAX_ALPHABET]))
    letter_code = {letter: code for code, letter in enumerate(alphabet, 1)}
    entries = [
        (spelling, dictionary[word][0])
        for word, spelling in spellings.items()
        if not spelling.strip(alphabet) and len(spelling) <= MAX_WORD_LETTERS
    ]
    phones = tuple(sorted({phone for _, said in entries for phone in said}))
    phone_code = {phone: code for code, phone in enumerate(phones, 1)}
    coded = [([letter_code[c] for c in w], [phone_code[p] for p in said]) for w, said in entries]
    aligned = align_letters(coded, len(alphabet), len(phones))
    return LetterToSound(alphabet, phones, *_pruned(*_grown(aligned)))


def _grown(aligned: list[tuple[Codes, Codes]]) -> tuple[Codes, Codes, Codes]:
    """Splits every node whose letters do not all have one sound."""
    nothing = np.zeros(0, np.int64)
    letters, sounds = (
        np.concatenate(
            [nothing, *(np.pad(g[kind], ((0, 0), (_MARGIN, _MARGIN))).ravel() for g in aligned)]
        )
        for kind in (_LETTER, _SOUND)
    )
    places = np.flatnonzero(letters)
    nodes = np.zeros_like(places)
    keys, node_sounds = nothing, np.zeros(1, np.int64)
    for kind, offset in _QUESTIONS:
        answers = (letters, sounds)[kind][places + offset]
        new_keys, groups = np.unique(nodes * _ANSWERS + answers, return_inverse=True)
        pairs, counts = np.unique(groups * _ANSWERS + sounds[places], return_counts=True)
        group, sound = np.divmod(pairs, _ANSWERS)
        # A tie goes to the parent's sound, which has more letters behind it.
        votes = 2 * counts + (sound == node_sounds[new_keys[group] // _ANSWERS])
        winners = np.lexsort((-votes, group))[np.searchsorted(group, np.arange(len(new_keys)))]
        mixed = np.bincount(group)[groups] > 1
        places, nodes = places[mixed], groups[mixed] + len(node_sounds)
        keys, node_sounds = np.append(keys, new_keys), np.append(node_sounds, sound[winners])
    return keys // _ANSWERS, keys % _ANSWERS, node_sounds[1:]


def _pruned(parents: Codes, answers: Codes, sounds: Codes) -> tuple[Codes, Codes, Codes]:
    """Drops each branch that only repeats its parent's sound."""
    needed = np.append(True, sounds != np.append(0, sounds)[parents])
    for _ in _QUESTIONS:
        needed[parents[needed[1:]]] = True
    renumbered = np.cumsum(needed) - 1
    kept = needed[1:]
    return renumbered[parents[kept]], answers[kept], sounds[kept]
