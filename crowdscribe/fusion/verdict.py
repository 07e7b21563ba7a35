"""From a method's choices for a block to each clip's `Consensus`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crowdscribe.fusion.ballots import Ballots, Floats, Indices
from crowdscribe.fusion.budget import gain_of_one_more
from crowdscribe.fusion.consensus import Consensus, Scores, Slot
from crowdscribe.fusion.readable import readable_text
from crowdscribe.text.normalise import join_words


@dataclass(frozen=True, slots=True)
class Verdict:
    slot_winners: Indices
    candidate_chances: Floats
    clip_errors: Floats  # expected, in words


def consensuses(
    ballots: Ballots, verdict: Verdict, scores: Sequence[Scores]
) -> Iterator[tuple[str, Consensus]]:
    chances = verdict.candidate_chances.round(4)
    winners = ballots.spell(ballots.candidate_word[verdict.slot_winners])
    confidences = chances[verdict.slot_winners].tolist()
    rivals = _rivals(ballots, verdict.slot_winners, chances)
    first_slot = first_answer = 0
    for clip, errors in zip(ballots.clips, verdict.clip_errors.tolist(), strict=True):
        slots = slice(first_slot, first_slot := first_slot + len(clip.rows[0]))
        answers = slice(first_answer, first_answer := first_answer + len(clip.rows))
        words = list(filter(None, winners[slots]))
        wer = min(1, errors / max(len(words), 1))
        columns = zip(*([word or None for word in row] for row in clip.rows), strict=True)
        chosen = [word or None for word in winners[slots]]
        yield (
            clip.name,
            Consensus(
                text=join_words(words),
                readable=readable_text(clip, winners[slots]),
                confidence=round(1 - wer, 4),
                used=len(clip.answers),
                expected_errors=round(errors, 4),
                gain=round(gain_of_one_more(wer, len(clip.answers)), 6),
                language=clip.language,
                workers=tuple(answer.worker for answer in clip.answers),
                scores=tuple(scores[answers]),
                slots=tuple(map(Slot, columns, chosen, confidences[slots], rivals[slots])),
            ),
        )


def _rivals(
    ballots: Ballots, slot_winners: Indices, chances: Floats
) -> list[tuple[tuple[str | None, float], ...]]:
    losers = np.delete(np.arange(len(chances)), slot_winners)
    losers = losers[np.lexsort((-chances[losers], ballots.candidate_slot[losers]))]
    words = [word or None for word in ballots.spell(ballots.candidate_word[losers])]
    pairs = tuple(zip(words, chances[losers].tolist(), strict=True))
    bounds = np.searchsorted(ballots.candidate_slot[losers], np.arange(len(slot_winners) + 1))
    return [pairs[start:stop] for start, stop in pairwise(bounds.tolist())]
