"""How good each clip's draft and transcript are believed to be."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Case, Count, ExpressionWrapper, F, FloatField, Q, QuerySet, Sum, When
from django.db.models.functions import Greatest

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.batches.lifecycle import answers_held
from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.buying.curve import Standing
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.reviewing.doubts import Doubted, Kind
from crowdscribe.text.metrics.scoring import compare_texts

WORDS_A_SECOND = 2.5


class Tally(NamedTuple):
    words: float
    errors: float  # in the transcript
    draft_errors: float | None
    answers: int
    corrected: bool
    known: bool  # counted against gold or a correction, and not merely expected


class Totals(NamedTuple):
    """Of the tallies that have a draft's errors."""

    clips: int
    answered_clips: int
    corrected_clips: int
    words: float
    errors: float
    draft_errors: float


def audible(project: Project) -> QuerySet[Clip]:
    return project.clips.filter(withdrawn=False, replaced=False).exclude(audio="")


def tallies(clips: QuerySet[Clip]) -> dict[int, Tally]:
    """Of those that have a transcript."""
    fused = Consensus.objects.filter(clip__in=clips)
    rows = fused.values_list("pk", "length", "expected_wer", "draft_errors", "used", "corrected")
    found = {}
    for pk, length, wer, draft_errors, used, corrected in rows.iterator():
        words = max(length, 1)
        if draft_errors is not None and not used:
            draft_errors = wer * words
        found[pk] = Tally(words, wer * words, draft_errors, used, corrected, known=False)
    known = fused.filter(Q(corrected=True) | Q(clip__gold__isnull=False))
    texts = known.values_list("pk", "text", "clip__gold", "clip__draft__text", "clip__language")
    for pk, text, gold, draft, language in texts.iterator():
        if tally := found.get(pk):
            trusted = text if tally.corrected else gold or ""
            now = compare_texts(trusted, text, language)
            drafted = None if draft is None else compare_texts(trusted, draft, language).errors
            found[pk] = Tally(now.words, now.errors, drafted, tally.answers, tally.corrected, True)
    return found


def totals(clips: QuerySet[Clip]) -> Totals:
    """The database adds up all but the clips with a known text, whose errors must be counted."""
    is_known = Q(consensus__corrected=True) | Q(gold__isnull=False)
    words = Greatest("consensus__length", 1)
    errors = ExpressionWrapper(F("consensus__expected_wer") * words, FloatField())
    drafted = Case(When(consensus__used=0, then=errors), default="consensus__draft_errors")
    sums = clips.filter(~is_known, consensus__draft_errors__isnull=False).aggregate(
        clips=Count("pk"),
        answered=Count("pk", filter=Q(consensus__used__gt=0)),
        words=Sum(words, default=0),
        errors=Sum(errors, default=0),
        drafted=Sum(drafted, default=0),
    )
    corrected = Consensus.objects.filter(corrected=True).values("pk")
    known = clips.filter(Q(pk__in=corrected) | Q(gold__isnull=False)).values_list("pk", flat=True)
    counted = (tallies(Clip.objects.filter(pk__in=group)) for group in in_groups(list(known)))
    own = [one for each in counted for one in each.values() if one.draft_errors is not None]
    return Totals(
        clips=sums["clips"] + len(own),
        answered_clips=sums["answered"] + sum(one.answers > 0 for one in own),
        corrected_clips=sum(one.corrected for one in own),
        words=sums["words"] + sum(one.words for one in own),
        errors=sums["errors"] + sum(one.errors for one in own),
        draft_errors=sums["drafted"] + sum(one.draft_errors or 0 for one in own),
    )


def standings(
    clips: QuerySet[Clip], tallied: Mapping[int, Tally], trust: Trust
) -> dict[int, Standing]:
    held = {kind: answers_held(clips, kind) for kind in Kind}
    found = {}
    for pk, start, end, draft in clips.values_list(
        "pk", "start", "end", "draft__detail"
    ).iterator():
        doubted = Doubted(Draft.from_json(draft), trust) if draft else None
        if tally := tallied.get(pk):
            words, errors, draft_errors = tally.words, tally.errors, tally.draft_errors or 0
        elif doubted:  # It has not been fused yet.
            errors = draft_errors = doubted.errors
            words = max(len(doubted.draft.words), errors)
        else:
            words = errors = draft_errors = WORDS_A_SECOND * (end - start)
        answers = {kind: counts[pk] for kind, counts in held.items() if counts[pk]}
        prospect = doubted.prospect() if doubted else None
        found[pk] = Standing(words, errors, prospect, draft_errors, answers)
    return found
