"""ROVER's vote (Fiscus, 1997), plain and weighted by confidence as SCTK's `avgconf` is."""

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Floats, Indices, sums


def plain_vote(ballots: Ballots) -> Indices:
    """Each slot's commonest candidate."""
    return ballots.winners(ballots.tally())


def weighted_vote(
    ballots: Ballots, answer_confidences: Floats, alpha: float, empty_confidence: float
) -> Indices:
    """Despite its name, `avgconf` takes a candidate's share of the slot's summed confidence."""
    confidences = np.where(
        ballots.vote_word, answer_confidences[ballots.vote_answer], empty_confidence
    )
    by_count = ballots.shares(ballots.tally())
    by_confidence = ballots.shares(ballots.tally(confidences))
    return ballots.winners(alpha * by_count + (1 - alpha) * by_confidence)


def answer_shares(ballots: Ballots, answer_confidences: Floats, alpha: float) -> Floats:
    """Each answer's part in `weighted_vote`, in a slot where every answer has a word."""
    clip = ballots.answer_clip
    totals = np.maximum(sums(clip, answer_confidences, len(ballots.clips)), 1e-300)[clip]
    shares: Floats = alpha / ballots.answer_counts[clip] + (1 - alpha) * answer_confidences / totals
    return shares
