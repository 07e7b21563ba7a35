"""A few clips that stand for a large project's, so that its forecast is quick to draw."""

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

    Those that are open to each kind, with drafts and without, are sampled apart. A few new clips
    or a few drafts might otherwise all be missed.
    """
    draft_of = dict(clips.values_list("pk", "draft"))
    rest = set(draft_of)
    if len(rest) <= MOST_READ_WHOLE:
        return {}
    used = set(project.batches.values_list("kind", flat=True))
    strata = []
    for kind in reversed(Kind):  # A clip that is open to one kind is open to the next.
        if kind == Kind.BLIND or kind in used:
            strata.append(rest.intersection(unlaunched(project, kind).values_list("pk", flat=True)))
            rest -= strata[-1]
    weights: dict[int, float] = {}
    for stratum in (*strata, rest):
        drafted = {pk for pk in stratum if draft_of[pk]}
        for alike in filter(None, [drafted, stratum - drafted]):
            drawn = Random(0).sample(sorted(alike), min(len(alike), CLIPS_A_STRATUM))
            weights |= dict.fromkeys(drawn, len(alike) / len(drawn))
    return weights
