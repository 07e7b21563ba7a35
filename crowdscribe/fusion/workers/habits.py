"""How an answer departs from the likeliest words. Summed over a worker, these are habits.

They tell apart the careless, who leave words out; bad spellers, whose errors nobody shares; and
those who paste a recogniser's output, whose fluent errors are shared with each other.
"""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from crowdscribe.fusion.align.ballots import Ballots, Floats, sums
from crowdscribe.fusion.workers.skill import answer_errors

HABITS = (
    "compared",
    "errors",
    "squared_errors",
    "others_errors",
    "omissions",
    "additions",
    "misspellings",
    "lone_substitutions",
    "shared_substitutions",
    "lost_disputes",
    "flawless",
    "twinned",
    "capitals",
    "punctuation",
)
_MISSPELT = 0.35  # of the letters, at most


def answer_habits(ballots: Ballots, chances: Floats) -> Floats:
    """A row of `HABITS` for each answer, given each candidate's chance."""
    leaders = ballots.candidate_word[ballots.winners(chances)]
    leader = leaders[ballots.candidate_slot]
    wrong = 1 - chances
    spoken = ballots.candidate_word > 0
    replaced = spoken & (leader > 0) & (ballots.candidate_word != leader)
    misspelt = replaced.copy()
    misspelt[replaced] = (
        cpdist(
            ballots.spell(ballots.candidate_word[replaced]),
            ballots.spell(leader[replaced]),
            scorer=Levenshtein.normalized_distance,
        )
        <= _MISSPELT
    )
    votes = ballots.tally()
    majority = np.maximum.reduceat(votes, ballots.slot_candidate)
    disputed = majority <= 0.6 * ballots.answer_counts[ballots.slot_clip]
    words = np.maximum(ballots.per_clip(leaders > 0), 4)[ballots.answer_clip]

    def rate(candidate_counts: Floats) -> Floats:
        return np.minimum(1, ballots.per_answer(candidate_counts[ballots.vote_candidate]) / words)

    errors = answer_errors(ballots, chances)
    lost = ballots.per_answer((wrong * disputed[ballots.candidate_slot])[ballots.vote_candidate])
    disputes = sums(ballots.slot_clip, disputed, len(ballots.clips))[ballots.answer_clip]
    texts = [answer.text for answer in ballots.answers]
    twinned = [clip.words.count(words) > 1 for clip in ballots.clips for words in clip.words]
    return np.column_stack(
        [
            np.ones(len(texts)),
            errors,
            errors**2,
            ballots.others_mean(errors),
            rate(wrong * ~spoken),
            rate(wrong * (spoken & (leader == 0))),
            rate(wrong * misspelt),
            rate(wrong * (replaced & ~misspelt & (votes == 1))),
            rate(wrong * (replaced & (votes > 1))),
            (lost + 0.5) / (disputes + 1),
            errors < 0.03,
            np.array(twinned) * np.minimum(1, errors * 10),
            [not text.islower() for text in texts],
            ["." in text or "," in text for text in texts],
        ]
    )
