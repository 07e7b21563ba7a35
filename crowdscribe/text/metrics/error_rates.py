"""The one comparison of a transcript with its reference, from which the error rates derive."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rapidfuzz.distance import Levenshtein

from crowdscribe.text.words import join_words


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
    """Compare two lists of words."""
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


def character_errors(comparison: Comparison) -> int:
    """The edit distance between the two texts' characters, spaces included."""
    pairs = comparison.pairs
    said = join_words(word for word, _ in pairs if word)
    heard = join_words(word for _, word in pairs if word)
    # Retyping each wrong word would do, so the search need stray no further from the diagonal.
    retyped = sum(max(len(a or ""), len(b or "")) + 1 for a, b in pairs if a != b)
    return Levenshtein.distance(said, heard, score_hint=retyped)
