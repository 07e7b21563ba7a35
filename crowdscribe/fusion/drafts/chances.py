"""Each candidate's chance in a block with drafts, for any trust in the machine."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Floats, sums
from crowdscribe.fusion.align.first_rows import blind_part, unreviewed_part
from crowdscribe.fusion.drafts.inputs import draft_inputs, styled, with_trust
from crowdscribe.fusion.drafts.reviews import with_reviews
from crowdscribe.fusion.drafts.slots import DraftSlots
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.ranking.chances import Rankers, TextInputs
from crowdscribe.fusion.ranking.overlong_answers import without_overlong
from crowdscribe.fusion.ranking.ranker import Inputs
from crowdscribe.fusion.sound.evidence import Evidence
from crowdscribe.fusion.workers.history import History

_NOTHING_SAID = 0.985  # where none of the answers so far has a word
_UNSEEN_SHARE = 0.3  # of the words that a draft lacks, those that one blind answer lacks too


class DraftedBlock:
    def __init__(
        self, ballots: Ballots, history: History, evidence: Mapping[str, Evidence], rankers: Rankers
    ) -> None:
        self.ballots, self.drafts = ballots, DraftSlots(ballots)
        self._history, self._evidence, self._rankers = history, evidence, rankers
        self._unreviewed = unreviewed_part(ballots)
        self.has_blind_answers = ballots.clips[0].blind > 0

    def chances(self, trust: Trust) -> Floats:
        if not self.has_blind_answers:
            return with_reviews(self.drafts, self._by_draft(trust))
        part = self._unreviewed.ballots
        chances = self._rankers.draft.chances(part, self.inputs(trust))
        chances = without_overlong(part, self._left_to_people(chances))
        return with_reviews(
            self.drafts, self._unreviewed.widened(self.ballots, chances, _NOTHING_SAID)
        )

    def inputs(self, trust: Trust) -> Inputs:
        return with_trust(self._inputs, trust)

    def unseen_errors(self, trust: Trust) -> Floats:
        """For each clip, the words that are expected to be in none of its slots."""
        seen = self.ballots.per_clip(~self.drafts.spoken)
        unseen: Floats = self.drafts.missed(trust) * _UNSEEN_SHARE**self.drafts.blind_counts
        return np.maximum(unseen - seen, unseen * _UNSEEN_SHARE)

    def draft_errors(self, chances: Floats, trust: Trust) -> Floats:
        wrong = self.ballots.per_clip(1 - chances[self.drafts.candidates])
        return wrong + self.unseen_errors(trust)

    def crowd_rows(self) -> list[list[str]]:
        """Each clip's words by its blind answers alone."""
        chances = self._unreviewed.widened(self.ballots, self._by_crowd, _NOTHING_SAID)
        return self.ballots.rows(self.ballots.winners(chances))

    def _by_draft(self, trust: Trust) -> Floats:
        ballots, drafts = self.ballots, self.drafts
        places = ballots.per_clip(drafts.spoken) + 1
        lacking = np.clip(drafts.missed(trust) / places, 1 - _NOTHING_SAID, 0.5)[ballots.slot_clip]
        chances = np.zeros(len(ballots.candidate_slot))
        chances[drafts.candidates] = 1 - np.where(drafts.spoken, drafts.doubts(trust), lacking)
        return chances

    @cached_property
    def _by_crowd(self) -> Floats:
        blind = blind_part(self._unreviewed.ballots)
        # Sphinx's evidence adds nothing to a neural model's, and is lost in noise.
        evidence = {
            clip.name: self._evidence[clip.name]
            for clip, drafted in zip(self.ballots.clips, self.drafts.drafted, strict=True)
            if clip.name in self._evidence and not drafted.likelihoods
        }
        chances = self._rankers.by_everything(blind.ballots, self._history, evidence)
        return blind.widened(self._unreviewed.ballots, chances, _NOTHING_SAID)

    @cached_property
    def _inputs(self) -> Inputs:
        part = self._unreviewed.ballots
        drafts = self.drafts if part is self.ballots else DraftSlots(part)
        text = TextInputs.of(part, self._history.with_drafts or History())
        plain, punctuated = (
            self._rankers.by_text(part, text._replace(inputs=styled(drafts, text.inputs, style)))
            for style in (False, True)
        )
        return draft_inputs(drafts, text.inputs, plain, punctuated, self._by_crowd)

    def _left_to_people(self, chances: Floats) -> Floats:
        """All of a clip in which the machine heard nothing, and a tag where no word is likely."""
        part = self._unreviewed.ballots
        tagged = part.is_tag[part.winners(self._by_crowd)]
        # A tag is no evidence against a word: it only says that someone could not make it out.
        of_tags = sums(part.candidate_slot, chances * part.is_tag, len(tagged))
        chances = chances * ~part.is_tag / np.maximum(1 - of_tags, 1e-6)[part.candidate_slot]
        likely = (chances > 0.5) & (part.candidate_word > 0)
        has_word = sums(part.candidate_slot, likely, len(tagged)) > 0
        unheard = (self.ballots.per_clip(self.drafts.spoken) == 0)[part.slot_clip]
        return np.where(
            (unheard | tagged & ~has_word)[part.candidate_slot], self._by_crowd, chances
        )
