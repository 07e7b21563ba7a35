"""A few clips that stand for a large project's, so that its forecast is quick to draw."""

from collections import defaultdict
from random import Random

from django.db.models import QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.batches.lifecycle import unlaunched
from crowdscribe.fusion.reviewing.doubts import Kind

MOST_READ_WHOLE = 1000
CLIPS_A_STRATUM = 400


def sample_of(project: Project, clips: QuerySet[Clip]) -> dict[int, float]:
    """How many clips each one stands for. Empty if they are few enough to read them all.

    Clips are sampled apart by the kinds that they are open to, and by having a draft, answers or
    a correction. A few new clips among many finished ones might otherwise all be missed.
    """
    rows = clips.values_list("pk", "draft", "consensus__used", "consensus__corrected")
    stage = {pk: (bool(draft), bool(used), bool(corrected)) for pk, draft, used, corrected in rows}
    rest = set(stage)
    if len(rest) <= MOST_READ_WHOLE:
        return {}
    launched = set(project.batches.values_list("kind", flat=True))
    strata = []
    for kind in reversed(Kind):  # A clip that is open to one kind is open to the next.
        if kind == Kind.BLIND or kind in launched:
            strata.append(rest.intersection(unlaunched(project, kind).values_list("pk", flat=True)))
            rest -= strata[-1]
    weights: dict[int, float] = {}
    for stratum in (*strata, rest):
        by_stage = defaultdict(list)
        for pk in sorted(stratum):
            by_stage[stage[pk]].append(pk)
        for alike in by_stage.values():
            drawn = Random(0).sample(alike, min(len(alike), CLIPS_A_STRATUM))
            weights |= dict.fromkeys(drawn, len(alike) / len(drawn))
    return weights
