"""Seeded transcribers of varied skill, who mishear, skip, mistype and punctuate as people do."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from pocketsphinx import get_model_path
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

from crowdscribe.engines.sphinx.language_model.files import read_language_model
from crowdscribe.engines.sphinx.pronunciation.dictionary import Pronunciation, read_dictionary
from crowdscribe.formats.answer import Answer

_BUNDLED = Path(get_model_path("en-us"))
_DIGITS = {"two": 2, "three": 3, "five": 5, "seven": 7, "eight": 8, "ten": 10, "twenty": 20}


@dataclass(frozen=True)
class Transcriber:
    name: str
    slip_rate: float  # on a word of average difficulty
    punctuates: bool
    types_digits: bool
    overconfident: bool

    def answer(
        self, clip: str, speaker: str, text: str, seconds: float, generator: random.Random
    ) -> Answer:
        typed, slips = self._typed(text.split(), generator)
        doubt = slips / len(text.split()) + generator.gauss(0, 0.07)
        level = 1 + (doubt > 0.15) + (doubt > 0.35)
        return Answer(
            clip,
            self.name,
            typed,
            speaker,
            noise=generator.random() < 0.8,
            difficulty=level,
            confidence=3 if self.overconfident else 4 - level,
            language="English",
            work_seconds=round(seconds * generator.uniform(3, 6) * (1.2 - 2 * self.slip_rate), 1),
            approval_rate=round(1 - self.slip_rate / 2, 2),
        )

    def _typed(self, tokens: Sequence[str], generator: random.Random) -> tuple[str, int]:
        typed, slips = [], 0
        words = [token.lower().rstrip(".,") for token in tokens]
        for place, (token, word) in enumerate(zip(tokens, words, strict=True)):
            # Seeded by the sentence, so that everyone finds the same words hard.
            difficulty = random.Random(f"{words}{place}").gammavariate(1.5, 1 / 1.5)
            heard = word
            if generator.random() < self.slip_rate * difficulty:
                heard, slips = _slip(words, place, generator), slips + 1
            elif self.types_digits:
                heard = str(_DIGITS.get(word, word))
            if heard and self.punctuates:
                capital = token[0].isupper() or not typed
                heard = (heard.capitalize() if capital else heard) + token[len(word) :]
            typed += heard.split()
        return " ".join(typed), slips


def _slip(words: Sequence[str], place: int, generator: random.Random) -> str:
    word, kind = words[place], generator.random()
    if kind < 0.12 and len(word) > 3:
        at = generator.randrange(1, len(word) - 1)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    if kind < 0.3:
        return ""
    if kind < 0.35:
        return f"{word} {generator.choice(['a', 'the', 'and', 'to'])}"
    return _misheard(words, place, generator)


def _misheard(words: Sequence[str], place: int, generator: random.Random) -> str:
    """A common word that sounds alike, the more likely the better it fits the sentence."""
    said = read_dictionary(_BUNDLED / "cmudict-en-us.dict")[words[place]][0]
    close = extract(said, _common_words(), scorer=Levenshtein.distance, limit=25)
    rivals = {rival: distance for _, distance, rival in close if rival != words[place]}
    model = read_language_model(_BUNDLED / "en-us.lm.bin")
    fits = [model.text_log_probs([[*words[:place], r, *words[place + 1 :]]]).sum() for r in rivals]
    scores = np.array(fits) / 2 - 3 * np.array(list(rivals.values()))
    return generator.choices(list(rivals), np.exp(scores - scores.max()).tolist())[0]


@cache
def _common_words() -> dict[str, Pronunciation]:
    model = read_language_model(_BUNDLED / "en-us.lm.bin")
    dictionary = read_dictionary(_BUNDLED / "cmudict-en-us.dict")
    commonest = [
        model.words[i] for i in np.argsort(-model.unigrams.log_probs, kind="stable")[:6000]
    ]
    return {word: dictionary[word][0] for word in commonest if _suits_a_demo(word)}


def _suits_a_demo(word: str) -> bool:
    rude = re.search(r"fuck|shit|bitch|sex|rape|dick|cock|piss|porn|^(ass|gay|hell|damn)$", word)
    return bool(re.fullmatch(r"a|i|[a-z][a-z']+", word)) and not rude
