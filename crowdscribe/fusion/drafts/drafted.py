"""A clip's draft as fusion takes it, and its written words among the spoken ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crowdscribe.formats.draft import Draft
from crowdscribe.text.equivalence.respelling import places_in
from crowdscribe.text.normalise import spoken_words

DRAFTER = ""  # the worker of a draft's row, a name that no table can give a person

# By wording: each word's log probability given the sound and the words before, then the end's.
Likelihoods = dict[str, list[float]]


@dataclass(frozen=True, slots=True)
class Drafted:
    draft: Draft
    language: str | None = None  # the one that the machine was held to, if that is known
    likelihoods: Likelihoods = field(default_factory=dict)
    typical: bool = True  # of what the machine now makes of new speech, so trust is learned from it

    def sources(self, words: Sequence[str], language: str) -> list[int]:
        """For each of the draft's spoken `words`, the place of the written word that it is from."""
        alone = [
            (word, at)
            for at, written in enumerate(self.draft.words)
            for word in spoken_words(written.text, language, tags=True)
        ]
        places = counterparts([word for word, _ in alone], words)
        return [alone[min(place, len(alone) - 1)][1] if alone else 0 for place in places]


def counterparts(first: Sequence[str], second: Sequence[str]) -> list[int]:
    """For each word of `second`, the place in `first` that faces it, or else follows it."""
    return list(map(int, places_in(first, second)))
