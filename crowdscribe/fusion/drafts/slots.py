"""What a block's drafts have in each slot."""

from functools import cached_property
from itertools import compress, count

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Floats, Indices, starts
from crowdscribe.fusion.drafts.trust import Trust, missed_words, word_doubts


class DraftSlots:
    def __init__(self, ballots: Ballots) -> None:
        self.ballots = ballots
        self.drafted = [clip.drafted for clip in ballots.clips if clip.drafted]
        self.blind_counts = np.array([clip.blind for clip in ballots.clips])
        self.answers: Indices = starts(ballots.answer_counts) + self.blind_counts  # by clip
        self.votes = np.flatnonzero(np.isin(ballots.vote_answer, self.answers))  # by slot
        self.candidates = ballots.vote_candidate[self.votes]
        self.spoken = ballots.candidate_word[self.candidates] > 0

    @cached_property
    def sources(self) -> list[dict[int, int]]:
        """For each clip, the written word of each slot that has one."""
        found = []
        for clip, drafted in zip(self.ballots.clips, self.drafted, strict=True):
            written = drafted.sources(clip.words[clip.blind], clip.language)
            found.append(dict(zip(compress(count(), clip.rows[clip.blind]), written, strict=True)))
        return found

    def doubts(self, trust: Trust) -> Floats:
        """The chance that the slot's word is wrong, going by the draft alone; 0 with no word."""
        doubts = np.zeros(len(self.candidates))
        for drafted, own, first in zip(
            self.drafted, self.sources, self.ballots.clip_slot, strict=True
        ):
            slots = first + np.fromiter(own, np.intp)
            doubts[slots] = word_doubts(drafted.draft, trust)[list(own.values())]
        return doubts

    def missed(self, trust: Trust) -> Floats:
        return np.array([missed_words(one.draft, trust) for one in self.drafted])

    def expected_errors(self, trust: Trust) -> Floats:
        return self.ballots.per_clip(self.doubts(trust)) + self.missed(trust)
