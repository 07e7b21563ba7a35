"""Divides a training set into train, dev and test, so that no speaker is in two."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from crowdscribe.formats.writers.passage import Passage
from crowdscribe.text.plurals import quantity

SPLITS = TRAIN, DEV, TEST = "train", "dev", "test"
HELD_OUT_SHARE = 0.1  # of the time, for each of dev and test


def split_clips(passages: Sequence[Passage]) -> dict[str, str]:
    """Each clip's split. With too few voices, dev goes without, and then test."""
    voice_of = _voices(passages)
    seconds: dict[str, float] = defaultdict(float)
    for passage in passages:
        seconds[voice_of[passage.clip]] += passage.end - passage.start
    wanted = HELD_OUT_SHARE * sum(seconds.values())
    # A shuffle that neither the order of the clips nor the version of Python changes.
    left = sorted(seconds, key=lambda voice: hashlib.sha256(voice.encode()).digest())
    if left:
        left.remove(max(left, key=seconds.__getitem__))  # Whoever says most is trained on.
    split_of: dict[str, str] = {}
    for split, reserved in ((TEST, 1), (DEV, 0)):
        taken: list[str] = []
        total = 0.0
        for voice in left:
            if total + seconds[voice] / 2 < wanted and len(left) - len(taken) > reserved:
                taken.append(voice)
                total += seconds[voice]
        split_of |= dict.fromkeys(taken or sorted(left, key=seconds.__getitem__)[:1], split)
        left = [voice for voice in left if voice not in split_of]
    return {clip: split_of.get(voice, TRAIN) for clip, voice in voice_of.items()}


def _voices(passages: Sequence[Passage]) -> dict[str, str]:
    """For each clip, a name that it shares with all that may have its speaker.

    A clip with no speaker may be anyone's in its recording, so those all stay together.
    """
    unnamed = {passage.source for passage in passages if not passage.speaker}
    joined: dict[str, str] = {}

    def leader(voice: str) -> str:
        while voice in joined:
            voice = joined[voice]
        return voice

    def own(passage: Passage) -> str:
        return f"speaker {passage.speaker}" if passage.speaker else f"source {passage.source}"

    for passage in passages:
        if passage.speaker and passage.source in unnamed:
            first, second = sorted([leader(own(passage)), leader(f"source {passage.source}")])
            if first != second:
                joined[second] = first
    return {passage.clip: leader(own(passage)) for passage in passages}


def remarks(passages: Sequence[Passage], split_of: Mapping[str, str]) -> Iterator[str]:
    """What a person should know before trusting the splits."""
    used = set(split_of.values())
    if empty := [split for split in SPLITS if split not in used]:
        yield f"There are too few speakers for a {' or a '.join(empty)} split."
    if len(used) > 1 and (unnamed := sum(not passage.speaker for passage in passages)):
        yield (
            f"No speaker is named for {quantity(unnamed, 'clip')}, "
            "so someone who is in two recordings may be in two splits."
        )
