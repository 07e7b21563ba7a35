"""The buying policy, replayed on a finished table."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.clips import (
    MAX_ANSWERS_PER_CLIP,
    AlignedClips,
    align_clips,
    in_blocks,
)
from crowdscribe.fusion.buying.budget import FIRST_ANSWERS, Prospect, clips_to_extend

# From all that has been bought and the part of it that has changed, to that part's prospects.
Appraiser = Callable[[AlignedClips, AlignedClips], Mapping[str, Prospect]]


def buy(
    answers: Iterable[Answer], budget: float, language: str, appraise: Appraiser
) -> AlignedClips:
    """Take each clip's answers in the order given, `budget` a clip on average at most."""
    if not 1 <= budget < math.inf:
        raise InputError(f"the budget must be a number of answers a clip, at least 1, not {budget}")
    offered: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        offered[answer.clip].append(answer)
    first = min(FIRST_ANSWERS, int(budget))
    bought = {clip: rows[:first] for clip, rows in offered.items()}
    left = int(Fraction(str(budget)) * len(offered)) - sum(map(len, bought.values()))

    aligned = {}
    prospects: dict[str, Prospect] = {}
    changed = list(offered)
    while changed:
        fresh = align_clips((answer for clip in changed for answer in bought[clip]), language)
        aligned.update({clip.name: clip for clip in fresh.clips})
        if not left:
            break
        prospects.update(appraise(in_blocks(aligned.values()), fresh))
        changed = []
        # Only asking shows that a clip has no more answers: the policy is not told beforehand.
        while not changed and (asked := clips_to_extend(prospects, MAX_ANSWERS_PER_CLIP, left)):
            for clip in asked:
                del prospects[clip]
                if len(bought[clip]) < len(offered[clip]):
                    bought[clip].append(offered[clip][len(bought[clip])])
                    changed.append(clip)
        left -= len(changed)
    return in_blocks(aligned.values())
