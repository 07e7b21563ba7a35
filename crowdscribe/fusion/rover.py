"""ROVER's vote (Fiscus, 1997), plain and weighted by confidence as SCTK's `avgconf` is."""

import numpy as np

from crowdscribe.fusion.ballots import Ballots, Floats, Indices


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
