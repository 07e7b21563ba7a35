"""Which candidates a trusted transcript bears out."""

from collections.abc import Mapping, Sequence

import numpy as np

from crowdscribe.fusion.align.ballots import AlignedClip, Ballots, Flags
from crowdscribe.fusion.align.edit_paths import cheapest_paths
from crowdscribe.text.metrics.error_rates import compare
from crowdscribe.text.normalise import spoken_words

_ERROR = 100
_MOST_CELLS = 1_000_000


def right_candidates(ballots: Ballots, gold: Mapping[str, str]) -> Flags:
    """False throughout a clip without gold, and in a slot whose word nobody typed."""
    number_of = {word: number for number, word in enumerate(ballots.vocabulary)} if gold else {}
    slot_word = np.full(len(ballots.slot_clip), -1)
    for clip, start in zip(ballots.clips, ballots.clip_slot, strict=True):
        if clip.name in gold:
            said = spoken_words(gold[clip.name], clip.language, tags=True)
            placed = gold_by_slot(clip, said)
            slot_word[start : start + len(placed)] = [number_of.get(word, -1) for word in placed]
    right: Flags = ballots.candidate_word == slot_word[ballots.candidate_slot]
    return right


def gold_by_slot(clip: AlignedClip, gold: Sequence[str]) -> list[str]:
    """The gold word that belongs in each slot, or "", on the path that the answers fit best."""
    slots = list(zip(*clip.rows, strict=True))
    if len(slots) * len(gold) > _MOST_CELLS:
        leaders = [next(filter(None, slot)) for slot in slots]
        return [word or "" for leader, word in compare(leaders, gold).pairs if leader]

    places: dict[str, list[int]] = {}
    for place, word in enumerate(gold, 1):
        places.setdefault(word, []).append(place)
    # Among paths with as many errors, the one with more votes is cheaper.
    pairing = np.full((1, len(slots) + 1, len(gold) + 1), _ERROR - 1, np.int32)
    skipping = np.full((1, len(slots) + 1), _ERROR, np.int32)
    for number, slot in enumerate(slots, 1):
        for word in set(slot):
            dissent = 10 - 10 * slot.count(word) // len(slot)
            if not word:
                skipping[0, number] = dissent
            elif word in places:
                pairing[0, number, places[word]] = dissent
    path_slots, path_words, _ = cheapest_paths(
        pairing, skipping, _ERROR, 0, [(len(slots), len(gold))]
    )
    words = ["", *gold]
    return [words[place] for place in path_words[0, path_slots[0] > 0]]
