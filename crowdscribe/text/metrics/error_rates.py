"""The one comparison of a transcript with its reference, from which the error rates derive."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rapidfuzz.distance import Levenshtein


@dataclass(frozen=True, slots=True)
class Comparison:
    """A cheapest way of editing a reference into a hypothesis."""

    hits: int
    substitutions: int
    deletions: int
    insertions: int
    pairs: list[tuple[str | None, str | None]]  # (reference, hypothesis); None faces no word

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def words(self) -> int:
        """The reference's length."""
        return self.hits + self.substitutions + self.deletions

    @property
    def wer(self) -> float:
        return error_rate(self.errors, self.words)


def error_rate(errors: int, reference_length: int) -> float:
    """A fraction. Against an empty reference every error counts as one whole, as in jiwer."""
    return errors / max(reference_length, 1)


def compare(reference: Sequence[str], hypothesis: Sequence[str]) -> Comparison:
    """Compare two lists of words, or two strings by character."""
    # Numbers, because rapidfuzz would compare the words' hashes, which can collide.
    numbers: dict[str, int] = {}
    edits = Levenshtein.opcodes(
        [numbers.setdefault(word, len(numbers)) for word in reference],
        [numbers.setdefault(word, len(numbers)) for word in hypothesis],
    )
    counts: Counter[str] = Counter()
    pairs: list[tuple[str | None, str | None]] = []
    for edit in edits:
        said = reference[edit.src_start : edit.src_end]
        heard = hypothesis[edit.dest_start : edit.dest_end]
        counts[edit.tag] += max(len(said), len(heard))
        pairs += zip_longest(said, heard)
    return Comparison(counts["equal"], counts["replace"], counts["delete"], counts["insert"], pairs)
