"""A block as it was before its clips' later answers were merged in."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.align.ballots import AlignedClip, Ballots, Floats, Indices, starts


class Part(NamedTuple):
    ballots: Ballots
    candidates: Indices  # each one's number in the whole block

    def widened(self, whole: Ballots, chances: Floats, silence: float) -> Floats:
        """In a slot that the part lacks, no word has the chance `silence`."""
        lacking = np.ones(len(whole.slot_clip), bool)
        lacking[whole.candidate_slot[self.candidates]] = False
        widened: Floats = silence * (lacking[whole.candidate_slot] & (whole.candidate_word == 0))
        widened[self.candidates] = chances
        return widened


def first_rows(whole: Ballots, count_of: Callable[[AlignedClip], int]) -> Part:
    counts = list(map(count_of, whole.clips))
    if counts == whole.answer_counts.tolist():
        return Part(whole, np.arange(len(whole.candidate_slot)))
    clips, votes = [], []
    first_votes = whole.answer_vote[starts(whole.answer_counts)]
    for clip, count, first_vote in zip(whole.clips, counts, first_votes, strict=True):
        used = np.array(list(map(any, zip(*clip.rows[:count], strict=True))), bool)
        clips.append(
            replace(
                clip,
                answers=clip.answers[:count],
                words=clip.words[:count],
                rows=[list(compress(row, used)) for row in clip.rows[:count]],
                respellings=clip.respellings[:count],
                drafted=clip.drafted if count > clip.blind else None,
            )
        )
        votes.append(first_vote + np.flatnonzero(np.tile(used, count)))
    part = Ballots(clips)
    candidates = np.zeros(len(part.candidate_slot), np.intp)
    candidates[part.vote_candidate] = whole.vote_candidate[np.concatenate(votes)]
    return Part(part, candidates)


def blind_part(block: Ballots) -> Part:
    return first_rows(block, lambda clip: clip.blind)


def unreviewed_part(block: Ballots) -> Part:
    return first_rows(block, lambda clip: clip.blind + (clip.drafted is not None))
