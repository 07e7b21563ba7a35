"""Punctuation and capitals, judged by the typists who use them: LibriSpeech's gold has none."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from benchmarks.speech.data import SpokenClip
from testkit.crowd_data import read_set

_MARKS = ",.;:!?"


def agreement_with_typists(corpora: Path, clips: Sequence[SpokenClip], texts: Sequence[str]) -> str:
    """F1 over the words that both have, against each answer that has a capital and two marks."""
    written = {clip.name: text.split() for clip, text in zip(clips, texts, strict=True)}
    counts: Counter[tuple[str, bool, bool]] = Counter()
    for answer in read_set(corpora, "librispeech").answers:
        is_careful = answer.text[:1].isupper() and sum(map(answer.text.count, _MARKS)) > 1
        if answer.clip in written and is_careful:
            typed, own = answer.text.split(), written[answer.clip]
            for a, b, size in Levenshtein.editops(_bare(typed), _bare(own)).as_matching_blocks():
                for theirs, ours in zip(typed[a : a + size], own[b : b + size], strict=True):
                    counts["marks", theirs[-1] in _MARKS, ours[-1] in _MARKS] += 1
                    counts["capitals", theirs[0].isupper(), ours[0].isupper()] += 1

    def f1(kind: str) -> float:
        both = 2 * counts[kind, True, True]
        return both / (both + counts[kind, True, False] + counts[kind, False, True])

    return f"marks {f1('marks'):.3f}, capitals {f1('capitals'):.3f}"


def _bare(words: Sequence[str]) -> list[str]:
    return [word.lower().strip(_MARKS + '"') for word in words]
