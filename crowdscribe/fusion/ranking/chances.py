"""Each candidate's chance of being right, from the trained rankers in weights/."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Flags, Floats
from crowdscribe.fusion.ranking.english import English
from crowdscribe.fusion.ranking.inputs import head_count_inputs, text_inputs
from crowdscribe.fusion.ranking.overlong_answers import without_overlong
from crowdscribe.fusion.ranking.ranker import Inputs, Ranker
from crowdscribe.fusion.sound.evidence import Evidence
from crowdscribe.fusion.sound.inputs import heard_clips, sound_inputs
from crowdscribe.fusion.workers.history import History

WEIGHTS = Path(__file__).with_name("weights")
_HARD_ODDS = 0.7  # of a word's being right in dev-other, against both dev splits together


@dataclass(frozen=True, slots=True)
class Rankers:
    """`python -m benchmarks.fusion.training.rankers` makes them."""

    head_count: Ranker  # gives the published methods their confidences
    any_language: Ranker
    english: Ranker
    sound: Ranker  # corrects either of the last two
    draft: Ranker  # weighs a machine's draft against them

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(Ranker.load(folder / f"{field.name}.npz") for field in fields(cls)))

    def by_head_count(self, ballots: Ballots) -> Floats:
        return without_overlong(
            ballots, self.head_count.chances(ballots, head_count_inputs(ballots))
        )

    def by_everything(
        self, ballots: Ballots, history: History, evidence: Mapping[str, Evidence]
    ) -> Floats:
        text = TextInputs.of(ballots, history)
        inputs, chances = text.inputs, self.by_text(ballots, text)
        by_text = chances
        heard = heard_clips(ballots, evidence)
        if any(heard):
            corrected = self.sound.chances(ballots, sound_inputs(ballots, heard, inputs, chances))
            was_heard = np.array(list(map(bool, heard)))[ballots.candidate_clip]
            chances = np.where(was_heard, corrected, chances)
        # Nobody is there to disagree with a lone answer, so its audio is taken to be hard.
        lone = (ballots.answer_counts == 1)[ballots.candidate_clip]
        least = np.minimum(chances, by_text)
        chances = np.where(lone, _HARD_ODDS * least / (1 - (1 - _HARD_ODDS) * least), chances)
        return without_overlong(ballots, self._with_tags_counted(ballots, chances))

    def _with_tags_counted(self, ballots: Ballots, chances: Floats) -> Floats:
        """The other rankers would take a tag for a misspelling that does not fit the sound."""
        if not ballots.is_tag.any():
            return chances
        tagged = np.bincount(ballots.candidate_slot, ballots.is_tag)[ballots.candidate_slot] > 0
        by_heads = self.head_count.chances(ballots, head_count_inputs(ballots))
        return np.where(tagged, by_heads, chances)

    def by_text(self, ballots: Ballots, text: "TextInputs") -> Floats:
        if text.foreign is None:
            return self.any_language.chances(ballots, text.inputs)
        chances = self.english.chances(ballots, text.inputs)
        if text.foreign.any():
            chances[text.foreign] = self.any_language.chances(ballots, text.inputs)[text.foreign]
        return chances


class TextInputs(NamedTuple):
    inputs: Inputs
    # English is the default language, so a clip in another is often marked as it. This has the
    # candidates of such clips, or None where the block is not marked as English.
    foreign: Flags | None

    @classmethod
    def of(cls, ballots: Ballots, history: History) -> Self:
        if ballots.language != "en":
            return cls(text_inputs(ballots, history), None)
        english = English(ballots)
        foreign = english.foreign_clips()[ballots.candidate_clip]
        return cls(text_inputs(ballots, history, english), foreign)


@cache
def shipped_rankers() -> Rankers:
    return Rankers.load(WEIGHTS)
