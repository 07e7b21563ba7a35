"""The seeded train, dev and test split."""

from collections import Counter
from collections.abc import Mapping, Set

from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.errors import InputError

TRAIN, DEV, TEST = "train", "dev", "test"
HELD_OUT_SHARE = 0.15
_MOST_OF_THE_JUDGES = 0.4  # in each held-out part


def seeded_place(seed: int, name: str) -> str:
    """Sorting by this shuffles, in a way that no version of Python or order of rows changes."""
    return content_key(seed, name)


def split(group_of_clip: Mapping[str, str], seed: int, unit: str) -> dict[str, str]:
    """Each clip's part, as near 70/15/15 as keeping every group together allows."""
    sizes = Counter(group_of_clip.values())
    if len(sizes) < 3:
        raise InputError(
            f"An experiment needs at least 3 {unit}s with audio and a finished HIT, "
            f"for train, dev and test. The project has {len(sizes)}."
        )
    groups = sorted(sizes, key=lambda group: seeded_place(seed, group))
    wanted = HELD_OUT_SHARE * len(group_of_clip)
    part_of_group = {}
    for part, groups_to_leave in ((TEST, 2), (DEV, 1)):
        taken = 0
        while len(groups) > groups_to_leave and (
            taken == 0 or taken + sizes[groups[-1]] / 2 < wanted
        ):
            group = groups.pop()
            part_of_group[group] = part
            taken += sizes[group]
    return {clip: part_of_group.get(group, TRAIN) for clip, group in group_of_clip.items()}


def extend_split(
    group_of_clip: Mapping[str, str], judges: Set[str], earlier: Mapping[str, str], seed: int
) -> dict[str, str]:
    """The parts of a round. A group keeps its `earlier` part, and new ones fill up to 70/15/15.

    Only the clips among `judges` count in dev and test. The others of such a group get no part.
    """
    part_of_group = dict(earlier)
    sizes = Counter(group_of_clip[clip] for clip in judges)
    free = sorted(set(sizes) - set(earlier), key=lambda group: seeded_place(seed, group))
    wanted = min(HELD_OUT_SHARE * len(group_of_clip), _MOST_OF_THE_JUDGES * len(judges))
    for part in (TEST, DEV):
        taken = sum(size for group, size in sizes.items() if earlier.get(group) == part)
        while free and (taken == 0 or (len(free) > 2 and taken + sizes[free[-1]] / 2 < wanted)):
            part_of_group[group := free.pop()] = part
            taken += sizes[group]
    parts = {clip: part_of_group.get(group, TRAIN) for clip, group in group_of_clip.items()}
    return {clip: part for clip, part in parts.items() if part == TRAIN or clip in judges}
