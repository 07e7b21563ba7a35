"""The clips that judge an adapted model, and whether they find it better than its base."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from crowdscribe.audio.samples import Seconds
from crowdscribe.engines.interface import Tuned
from crowdscribe.text.metrics.significance import paired_test
from crowdscribe.text.plurals import quantity

_SHARE, _ENOUGH, _MOST_SHARE = 0.17, 600, 0.4  # of the seconds
_LEAST_GAIN = 0.03  # of the base's errors; less may be only the reference's habits
_LUCK = 0.2  # two-sided, so a check that is no better passes one time in ten


def choose_dev(seconds: Mapping[str, Seconds], speakers: Mapping[str, str]) -> set[str]:
    """About a sixth of the clips, or ten minutes. Whole speakers, where there are enough."""
    total = sum(seconds.values())
    wanted = min(_SHARE * total, _ENOUGH)
    by_speaker = defaultdict(list)
    for clip in seconds:
        by_speaker[speakers.get(clip) or f"/{clip}"].append(clip)
    for groups in (by_speaker, {clip: [clip] for clip in seconds}):
        dev, held = set[str](), 0.0
        for name in sorted(groups, key=lambda name: (zlib.crc32(name.encode()), name)):
            more = sum(seconds[clip] for clip in groups[name])
            if held < wanted and held + more <= min(_MOST_SHARE * total, 2 * wanted):
                dev, held = dev | set(groups[name]), held + more
        if held >= wanted / 2:
            break
    return dev


def is_better(errors: Sequence[int], base_errors: Sequence[int], words: Sequence[int]) -> bool:
    """By more than luck would give, on the same clips."""
    if sum(errors) >= (1 - _LEAST_GAIN) * sum(base_errors):
        return False
    return paired_test(errors, base_errors, words).p_value <= _LUCK


def verdict_on(tuned: Tuned, judge: str) -> str:
    """`judge` names the dev clips' reference."""
    if not (words := sum(tuned.words)):
        return "Too few clips were given to hold any out, so the model is the base, unchanged."
    before, after = sum(tuned.base_errors) / words, sum(tuned.errors) / words
    found = (
        f"Against {judge} for {quantity(len(tuned.words), 'held-out clip')}, "
        f"the WER went from {before:.1%} to {after:.1%}."
    )
    if tuned.improved:
        return found
    return f"{found} That is no clear gain, so the model is the base, unchanged."
