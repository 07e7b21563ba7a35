"""Any word's pronunciations in a model's own phones: the dictionary's, or else a guess."""

import math
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from pathlib import Path

from crowdscribe.engines.sphinx.file_version import FileVersion, version_of
from crowdscribe.engines.sphinx.pronunciation.dictionary import (
    MAX_BYTES,
    Dictionary,
    Pronunciation,
    read_dictionary,
)
from crowdscribe.engines.sphinx.pronunciation.letter_to_sound import (
    MAX_WORD_LETTERS,
    LetterToSound,
    learn_letter_to_sound,
)
from crowdscribe.engines.sphinx.pronunciation.spanish_rules import (
    SPANISH_PHONES,
    spanish_pronunciation,
)
from crowdscribe.text.languages import language_code

ENGLISH_RULES = Path(__file__).with_name("english_letter_to_sound.npz")
_MAX_WORDS_LEARNED_FROM = 30_000  # when rules are learned on the spot


class Lexicon:
    """A dictionary, and the letter-to-sound rules that suit its language and phones."""

    def __init__(self, dictionary: Dictionary, language: str = "en") -> None:
        self.dictionary = dictionary
        self.language = language_code(language)
        self._guesses = lru_cache(maxsize=100_000)(self._guess)

    def pronunciations(self, word: str) -> tuple[Pronunciation, ...]:
        """Empty for a word that cannot be guessed, such as one in another script."""
        return self.dictionary[word] if word in self.dictionary else self._guesses(word)

    def new_entries(self, words: Iterable[str]) -> dict[str, tuple[Pronunciation, ...]]:
        """Guesses, in alphabetical order, for the words that the dictionary lacks."""
        missing = sorted(word for word in set(words) if word not in self.dictionary)
        return {word: guesses for word in missing if (guesses := self._guesses(word))}

    def oov_rate(self, words: Iterable[str]) -> float:
        """The share of running words that the dictionary lacks."""
        missing = [word not in self.dictionary for word in words]
        return sum(missing) / len(missing) if missing else 0.0

    def _guess(self, word: str) -> tuple[Pronunciation, ...]:
        if len(word) > MAX_WORD_LETTERS:
            return ()
        if self.language != "en" and word in self._by_plain_spelling:
            return self.dictionary[self._by_plain_spelling[word]]
        guess = self._rules(word)
        return (guess,) if guess else ()

    @cached_property
    def _by_plain_spelling(self) -> dict[str, str]:
        """People leave accents out, and "senal" is said as the dictionary's "señal"."""
        return {_plain(word): word for word in sorted(self.dictionary, reverse=True)}

    @cached_property
    def _rules(self) -> Callable[[str], Pronunciation]:
        if self.language == "es" and self.dictionary.uses(SPANISH_PHONES):
            return spanish_pronunciation
        if self.language == "en":
            english = LetterToSound.load(ENGLISH_RULES)
            if self.dictionary.uses(english.phones):
                return english.guess
        step = max(1, math.ceil(len(self.dictionary) / _MAX_WORDS_LEARNED_FROM))
        sample = sorted(self.dictionary)[::step]
        return learn_letter_to_sound({word: self.dictionary[word] for word in sample}).guess


def load_lexicon(dictionary: Path, language: str = "en") -> Lexicon:
    """The last few loaded are kept, with the guesses that they have made."""
    return _load(version_of(dictionary, MAX_BYTES), language)


@lru_cache(maxsize=4)
def _load(file: FileVersion, language: str) -> Lexicon:
    return Lexicon(read_dictionary(file.path), language)


def _plain(word: str) -> str:
    parts = unicodedata.normalize("NFD", word.lower())
    return "".join(part for part in parts if not unicodedata.combining(part))
