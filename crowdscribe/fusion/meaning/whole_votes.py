"""After the word-by-word vote, makes what is one thing win or lose whole."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress, count

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Flags, Floats, Indices, shifted, starts
from crowdscribe.fusion.meaning.slot_spans import Row, Weights, merged, weightiest, words_in
from crowdscribe.fusion.meaning.splices import bears_meaning, without_splices
from crowdscribe.text.equivalence.quantities import number_words
from crowdscribe.text.equivalence.respelling import Variants


def whole_votes(
    ballots: Ballots, winners: Indices, chances: Floats, vote_weights: Floats
) -> tuple[Indices, Floats]:
    """Each slot's winner and each candidate's chance."""
    rows, chances = ballots.rows(winners), chances.copy()
    first_votes = ballots.answer_vote[starts(ballots.answer_counts)].tolist()
    pools: list[Indices] = []  # each has the votes of one slot that are for the same thing
    for at, (clip, at_risk) in enumerate(zip(ballots.clips, _at_risk(ballots), strict=True)):
        if not (at_risk or clip.variants):
            continue
        chosen, size = rows[at], len(rows[at])
        votes = first_votes[at] + np.arange(len(clip.rows) * size).reshape(-1, size)
        weights = vote_weights[votes].tolist()
        for variants in clip.variants:
            spans = [list(_spans(row, variants)) for row in clip.rows]
            for span in merged(chain(*spans), touching=True):
                voters = [n for n, own in enumerate(spans) if any(s.start in span for s in own)]
                _settle(clip.rows, chosen, weights, voters, span)
                if variants.equal and words_in(chosen, span) in variants.wordings:
                    same = [n for n in voters if words_in(clip.rows[n], span) in variants.wordings]
                    pools += list(votes[same, span.start : span.stop].T) if same else []
        if at_risk:
            rows[at] = without_splices(clip.rows, chosen, weights, clip.language)
    winners = ballots.candidates_of([word for row in rows for word in row])
    for pool in pools:
        candidates = list(set(ballots.vote_candidate[pool].tolist()))
        if (winner := winners[ballots.vote_slot[pool[0]]]) in candidates:
            total, chances[candidates] = chances[candidates].sum(), 0
            chances[winner] = total
    return winners, chances


def _settle(
    rows: Sequence[Row], chosen: list[str], weights: Weights, voters: list[int], span: range
) -> None:
    """The `voters` spell one thing in several ways. Together they may beat what stands."""
    standing = words_in(chosen, span)
    backers = [at for at, row in enumerate(rows) if words_in(row, span) == standing]
    ours, theirs = (
        sum(sum(weights[at][span.start : span.stop]) for at in side) for side in (voters, backers)
    )
    if set(backers).isdisjoint(voters) and ours > theirs and (standing or backers):
        best = weightiest(rows, weights, voters, span, words_in, standing)
        chosen[span.start : span.stop] = best[span.start : span.stop]


def _at_risk(ballots: Ballots) -> Flags:
    """The clips that have a dispute at a negation, a gap or a number, or beside a number."""

    def slots_with(flags: list[bool]) -> Flags:
        marks = np.array(flags)[ballots.candidate_word]
        return np.bincount(ballots.candidate_slot, marks, len(ballots.slot_clip)) > 0

    marked = slots_with(bears_meaning(ballots.vocabulary, ballots.language))
    numbers = slots_with(list(map(number_words(ballots.language).is_numeral, ballots.vocabulary)))
    for step in (-1, 1):
        marked |= shifted(numbers, ballots.slot_clip, step, False)
    return ballots.per_clip(marked & (ballots.candidate_counts > 1)) > 0


def _spans(row: Row, variants: Variants) -> Iterator[range]:
    for wording in variants.wordings:
        if wording[0] not in row:
            continue
        slots, words = list(compress(count(), row)), tuple(filter(None, row))
        for first in compress(count(), map(wording[0].__eq__, words)):
            if words[first : first + len(wording)] == wording:
                yield range(slots[first], slots[first + len(wording) - 1] + 1)
