"""A method's choices for a block, and what follows from them for each clip."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Floats, Indices
from crowdscribe.fusion.buying.budget import Prospect
from crowdscribe.fusion.consensus import Consensus, Scores, Slot
from crowdscribe.fusion.forecast import Forecast
from crowdscribe.fusion.readable import readable_text
from crowdscribe.text.tags import speech
from crowdscribe.text.words import join_words


class Summary(NamedTuple):
    """The part of a `Consensus` that the command prints."""

    clip: str
    text: str
    readable: str
    confidence: float
    used: int
    doubtful: bool


class DraftFindings(NamedTuple):
    errors: float | None = None
    doubtful: bool = False


@dataclass(frozen=True)
class Verdict:
    ballots: Ballots
    winners: Indices  # of each slot
    chances: Floats  # of each candidate
    forecast: Forecast
    drafts: Mapping[str, DraftFindings] = field(default_factory=dict)

    def prospects(self) -> Iterator[tuple[str, Prospect]]:
        for clip, gain in zip(self.ballots.clips, self.forecast.gains.tolist(), strict=True):
            yield clip.name, Prospect(clip.used, gain)

    def texts(self) -> Iterator[tuple[str, str]]:
        for clip, words in zip(self.ballots.clips, self.ballots.words(self.winners), strict=True):
            yield clip.name, join_words(words)

    def summaries(self) -> Iterator[Summary]:
        rows, wers = self.ballots.rows(self.winners), self.forecast.wers.tolist()
        for clip, row, wer in zip(self.ballots.clips, rows, wers, strict=True):
            text, readable = join_words(speech(row)), readable_text(clip, row)
            doubtful = self.drafts.get(clip.name, DraftFindings()).doubtful
            yield Summary(clip.name, text, readable, round(1 - wer, 4), clip.used, doubtful)

    def consensuses(self, scores: Sequence[Scores]) -> Iterator[tuple[str, Consensus]]:
        """`scores` has one for each of the people's answers."""
        ballots = self.ballots
        chosen = [word or None for word in ballots.spell(ballots.candidate_word[self.winners])]
        confidences = self.chances[self.winners].round(4).tolist()
        rivals = self._rivals()
        errors, gains = self.forecast.errors.tolist(), self.forecast.gains.tolist()
        first_slot = first_answer = 0
        for at, (clip, summary) in enumerate(zip(ballots.clips, self.summaries(), strict=True)):
            slots = slice(first_slot, first_slot := first_slot + len(clip.rows[0]))
            answers = slice(first_answer, first_answer := first_answer + clip.used)
            rows = [[word or None for word in row] for row in clip.rows]
            workers = [answer.worker for answer in clip.answers]
            drafted: list[str | None] = [None] * len(rows[0])
            if clip.drafted:
                drafted = rows.pop(clip.blind)
                del workers[clip.blind]
            columns = zip(*rows, strict=True) if rows else repeat(())
            votes = columns, chosen[slots], confidences[slots], rivals[slots], drafted
            consensus = Consensus(
                text=summary.text,
                readable=summary.readable,
                confidence=summary.confidence,
                used=summary.used,
                expected_errors=errors[at],
                gain=gains[at],
                language=clip.language,
                workers=tuple(workers),
                scores=tuple(scores[answers]),
                slots=tuple(map(Slot, *votes)),
                draft_errors=self.drafts.get(clip.name, DraftFindings()).errors,
                doubtful=summary.doubtful,
                checked=clip.checked,
            )
            yield clip.name, consensus

    def _rivals(self) -> list[tuple[tuple[str | None, float], ...]]:
        ballots, chances = self.ballots, self.chances.round(4)
        losers = np.delete(np.arange(len(chances)), self.winners)
        losers = losers[np.lexsort((-chances[losers], ballots.candidate_slot[losers]))]
        words = [word or None for word in ballots.spell(ballots.candidate_word[losers])]
        pairs = tuple(zip(words, chances[losers].tolist(), strict=True))
        bounds = np.searchsorted(ballots.candidate_slot[losers], np.arange(len(self.winners) + 1))
        return [pairs[start:stop] for start, stop in pairwise(bounds.tolist())]
