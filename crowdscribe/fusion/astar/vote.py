"""The vote that follows an A* alignment: section 3.3 of the paper in astar.py."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crowdscribe.fusion.astar.alignment import WHOLE_TRANSCRIPTS, AstarSettings, align
from crowdscribe.fusion.astar.pieces import Times, Words
from crowdscribe.text.ngrams.trigrams import START, UNKNOWN, Trigrams


@dataclass(frozen=True, slots=True)
class VotedColumn:
    """Each sequence's word or None, the word kept or None, and that one's share of the votes."""

    words: tuple[str | None, ...]
    winner: str | None
    share: float


def fuse_by_astar(
    sequences: Words,
    settings: AstarSettings = WHOLE_TRANSCRIPTS,
    *,
    weights: Sequence[float] | None = None,
    times: Times | None = None,
    language_model: Trigrams | None = None,
) -> list[VotedColumn]:
    """Aligns and votes. `weights` has each sequence's reliability; `min_votes` counts people."""
    weights = [1.0] * len(sequences) if weights is None else weights
    # Equal sequences may be aligned differently, so their weights must decide their order.
    order = sorted(range(len(sequences)), key=weights.__getitem__)
    places = np.argsort(order).tolist()
    ordered_times = [times[i] for i in order] if times else None
    columns = []
    for column in align([sequences[i] for i in order], settings, ordered_times).columns:
        indices = zip(sequences, (column[place] for place in places), strict=True)
        columns.append(tuple(None if index is None else words[index] for words, index in indices))
    return vote(columns, weights, settings, language_model)


def vote(
    columns: Sequence[tuple[str | None, ...]],
    weights: Sequence[float],
    settings: AstarSettings,
    language_model: Trigrams | None = None,
) -> list[VotedColumn]:
    """Words that tie are decided by the language model, or with none by the alphabet."""
    tallies = [_tally(words, weights, settings) for words in columns]
    voted = [
        VotedColumn(words, leaders[0] if leaders else None, share)
        for words, (leaders, share) in zip(columns, tallies, strict=True)
    ]
    if language_model:
        kept = [index for index, (leaders, _) in enumerate(tallies) if leaders]
        text = [START, *(tallies[index][0][0] for index in kept)]
        for place, index in enumerate(kept, 1):
            if len(leaders := tallies[index][0]) > 1:
                before, after = text[max(0, place - 2) : place], text[place + 1 : place + 2]
                text[place] = _likeliest(language_model, before, leaders, after)
                voted[index] = replace(voted[index], winner=text[place])
    return voted


def _tally(
    words: tuple[str | None, ...], weights: Sequence[float], settings: AstarSettings
) -> tuple[list[str], float]:
    """The words that lead the vote, none if no word is kept, and the share that won."""
    voters: dict[str | None, list[float]] = {}
    for word, weight in zip(words, weights, strict=True):
        voters.setdefault(word, []).append(weight)
    for_no_word = settings.gap_vote * math.fsum(voters.pop(None, []))
    votes = {word: math.fsum(cast) for word, cast in voters.items() if word is not None}
    total = math.fsum([for_no_word, *votes.values()]) or 1
    eligible = {
        word: cast for word, cast in votes.items() if len(voters[word]) >= settings.min_votes
    }
    most = max(eligible.values(), default=-1)
    if most < for_no_word:
        return [], for_no_word / total
    return sorted(word for word, cast in eligible.items() if cast == most), most / total


def _likeliest(model: Trigrams, before: list[str], rivals: list[str], after: list[str]) -> str:
    first, second = (np.full(len(rivals), word) for word in [UNKNOWN, *model.ids(before)][-2:])
    ids = model.ids(rivals)
    logs = model.log_probs(first, second, ids)
    if after and after[0] in model.id_of:
        logs += model.log_probs(second, ids, model.ids(after * len(rivals)))
    return rivals[int(logs.argmax())]
