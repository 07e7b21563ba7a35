"""The verdict on a block with drafts."""

import numpy as np

from crowdscribe.fusion.align.ballots import Flags
from crowdscribe.fusion.drafts.chances import DraftedBlock
from crowdscribe.fusion.drafts.disputes import disputed_slots
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.forecast import drafted_forecast
from crowdscribe.fusion.meaning.whole_votes import whole_votes
from crowdscribe.fusion.verdict import DraftFindings, Verdict

_IN_DISPUTE = 0.5  # the most confidence in a negation or a number on which the two sides differ


def drafted_verdict(block: DraftedBlock, trust: Trust) -> Verdict:
    ballots, chances = block.ballots, block.chances(trust)
    errors = block.draft_errors(chances, trust).round(4).tolist()
    # A candidate's chance already counts its voters, so they share it.
    weights = (chances / ballots.tally())[ballots.vote_candidate]
    winners, chances = whole_votes(ballots, ballots.winners(chances), chances, weights)
    disputed = _disputed(block)
    chances[winners[disputed]] = np.minimum(chances[winners[disputed]], _IN_DISPUTE)
    doubtful = (ballots.per_clip(disputed) > 0).tolist()
    names = (clip.name for clip in ballots.clips)
    return Verdict(
        ballots,
        winners,
        chances,
        drafted_forecast(ballots, winners, chances, block.unseen_errors(trust), trust),
        dict(zip(names, map(DraftFindings, errors, doubtful), strict=True)),
    )


def _disputed(block: DraftedBlock) -> Flags:
    ballots = block.ballots
    flags = np.zeros(len(ballots.slot_clip), bool)
    crowd_rows = block.crowd_rows() if block.has_blind_answers else []
    for at, clip in enumerate(ballots.clips):
        for theirs in [*crowd_rows[at : at + 1], *clip.rows[clip.blind + 1 :]]:
            for slot in disputed_slots(clip.rows[clip.blind], theirs, clip.language):
                flags[ballots.clip_slot[at] + slot] = True
    return flags
