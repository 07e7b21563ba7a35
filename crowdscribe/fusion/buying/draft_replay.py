"""Buying answers for clips that have drafts, replayed on a finished table.

It goes in rounds, since each one teaches more of the machine. A round buys one answer for each of
the clips in which it is expected to mend the most words.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.clips import AlignedClips, align_clips, in_blocks
from crowdscribe.fusion.drafts.drafted import Drafted

_ROUNDS = 8
_LEAST_WORTH = 0.002  # words mended: below that, the money is saved


def buy_for_drafts(
    answers: Iterable[Answer],
    drafts: Mapping[str, Drafted],
    budget: float,
    language: str,
    worth_of_one_more: Callable[[AlignedClips], Mapping[str, float]],
) -> AlignedClips:
    """Take each clip's answers in the order given, `budget` a clip on average at most."""
    if not 0 <= budget < math.inf:
        raise InputError(f"the budget must be a number of answers a clip, from 0, not {budget}")
    offered: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        offered[answer.clip].append(answer)
    bought = dict.fromkeys(drafts, 0) | dict.fromkeys(offered.keys() - drafts.keys(), 1)
    total = int(Fraction(str(budget)) * len(bought))
    if (left := total - sum(bought.values())) < 0:
        undrafted = min(offered.keys() - drafts.keys())
        raise InputError(
            f"a budget of {budget} cannot buy one answer for each clip that has no draft, "
            f"such as {undrafted!r}"
        )
    aligned, changed = {}, list(bought)
    while changed:
        own = (answer for clip in changed for answer in offered[clip][: bought[clip]])
        fresh = align_clips(own, language, {clip: drafts[clip] for clip in drafts.keys() & changed})
        aligned.update({clip.name: clip for clip in fresh.clips})
        worth = worth_of_one_more(in_blocks(aligned.values())) if left else {}
        wanted = [clip for clip in sorted(worth) if worth[clip] >= _LEAST_WORTH]
        wanted.sort(key=lambda clip: -worth[clip])
        changed = [clip for clip in wanted if bought[clip] < len(offered[clip])]
        del changed[min(left, math.ceil(min(total / _ROUNDS, len(bought) / 2))) :]
        for clip in changed:
            bought[clip] += 1
        left -= len(changed)
    return in_blocks(aligned.values())
