"""An audit: people type a random sample of the drafted clips blind, which measures the machine."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from random import SystemRandom
from typing import Any

from django import forms
from django.db.models import F, QuerySet, Sum

from crowdscribe.apps.accounts import audit as trail
from crowdscribe.apps.accounts.currencies import smallest_sum
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.batches.budget import within_cap
from crowdscribe.apps.hits.batches.scatter import usual_scatter
from crowdscribe.apps.hits.default_texts import INSTRUCTIONS, for_project
from crowdscribe.apps.hits.models import Batch, Hit
from crowdscribe.apps.spending.standings import audible, tallies, totals
from crowdscribe.errors import InputError
from crowdscribe.fusion.drafts.audit import Estimate, estimate_wer
from crowdscribe.fusion.reviewing.doubts import Kind
from crowdscribe.text.plurals import quantity

USUAL_CLIPS, USUAL_ANSWERS = 30, 2
MOST_CLIPS = 500


def drafted(project: Project) -> QuerySet[Clip]:
    return audible(project).filter(draft__isnull=False)


def auditable(project: Project) -> QuerySet[Clip]:
    """An audit measures the model at work, on speech that it was not trained on."""
    return drafted(project).filter(draft__typical=True)


def usual_reward(project: Project) -> Decimal:
    """The model's default suits dollars, and not yen."""
    return 5 * smallest_sum(project.currency)


@dataclass(frozen=True)
class AuditQuote:
    """The sample is drawn only at the start, so that nobody can pick among samples."""

    clips: int
    batch: Batch  # not saved

    @property
    def most_cost(self) -> Decimal:
        return self.clips * self.batch.assignments_per_hit * self.batch.reward

    @property
    def terms(self) -> str:
        return f"{self.clips} {self.batch.assignments_per_hit} {self.batch.reward:.3f}"


class AuditForm(forms.ModelForm[Batch]):
    clips = forms.IntegerField(
        label="Clips in the sample", initial=USUAL_CLIPS, min_value=1, max_value=MOST_CLIPS
    )

    class Meta:
        model = Batch
        fields = ["assignments_per_hit", "reward", "audience"]
        labels = {"assignments_per_hit": "Answers for each"}

    def __init__(self, project: Project, data: Any) -> None:
        batch = Batch(
            project=project, assignments_per_hit=USUAL_ANSWERS, reward=usual_reward(project)
        )
        super().__init__(data, instance=batch)
        self.fields["reward"].label = f"Reward per answer, in {project.currency}"

    def quote(self) -> AuditQuote:
        """Of the form as it opens, unless it is valid."""
        wanted = self.cleaned_data["clips"] if self.is_valid() else USUAL_CLIPS
        return AuditQuote(auditable(self.instance.project)[:wanted].count(), self.instance)


def start_audit(quote: AuditQuote, by: User | None = None) -> Batch:
    """Any drafted clip may be drawn. One whose text is known stays in, and costs nothing."""
    batch, project = quote.batch, quote.batch.project
    audits = project.batches.filter(purpose=Batch.Purpose.AUDIT)
    with within_cap(project):
        if Hit.objects.filter(batch__in=audits, answered__lt=F("wanted")).exists():
            raise InputError("An audit is under way. Let it finish, or close its batch.")
        everything = list(auditable(project).values_list("pk", flat=True))
        sample = SystemRandom().sample(everything, min(quote.clips, len(everything)))
        if not sample:
            raise InputError("There is no draft to audit yet.")
        lacking = _answers_lacking(project.clips.filter(pk__in=sample), batch.assignments_per_hit)
        batch.name, batch.purpose = f"Audit {audits.count() + 1}", Batch.Purpose.AUDIT
        batch.instructions = for_project(INSTRUCTIONS, project)
        batch.scatter = usual_scatter(batch)
        batch.answer_budget = sum(lacking.values())
        batch.save()
        Hit.objects.bulk_create(
            Hit(
                batch=batch,
                clip_id=pk,
                wanted=lacking[pk],
                places=lacking[pk],
                closed=not lacking[pk],
            )
            for pk in sample
        )
        trail.record(project, by, "started an audit", f"{batch}: {quantity(len(sample), 'clip')}")
    return batch


def _answers_lacking(clips: QuerySet[Clip], each: int) -> Counter[int]:
    unknown = clips.filter(gold=None).exclude(consensus__corrected=True)
    typed = _typed_blind(clips)
    return +Counter({pk: each - typed[pk] for pk in unknown.values_list("pk", flat=True)})


def _typed_blind(clips: QuerySet[Clip]) -> Counter[int]:
    hits = Hit.objects.filter(clip__in=clips, batch__kind=Kind.BLIND)
    return Counter(dict(hits.values_list("clip").annotate(Sum("answered"))))


@dataclass(frozen=True)
class Audit:
    batch: Batch
    clips: int
    checked: int
    finished: bool
    estimate: Estimate | None  # once it has finished: the clips that finish first are not random
    clips_since: int  # uploaded after the sample was drawn


def latest_audit(project: Project) -> Audit | None:
    batch = project.batches.filter(purpose=Batch.Purpose.AUDIT).order_by("pk").last()
    if batch is None:
        return None
    hits = list(batch.hits.filter(clip__withdrawn=False).exclude(clip__draft__typical=False))
    drawn = Clip.objects.filter(pk__in=[hit.clip_id for hit in hits])
    tallied, typed = tallies(drawn.filter(replaced=False, draft__isnull=False)), _typed_blind(drawn)
    errors = {
        pk: (one.draft_errors, one.words)
        for pk, one in tallied.items()
        if one.draft_errors is not None
    }
    waiting = {
        hit.clip_id
        for hit in hits
        if hit.answered < hit.wanted
        or hit.answered > (tallied[hit.clip_id].answers if hit.clip_id in tallied else 0)
    }
    sample = {hit.clip_id for hit in hits}.intersection(errors) - waiting
    checked = {pk for pk in sample if tallied[pk].known or typed[pk]}
    estimate = None
    if checked and not waiting:
        rest = totals(auditable(project).exclude(pk__in=checked))
        text_alone = Clip.objects.filter(pk__in=checked, draft__confidence=None).exists()
        others = [(rest.draft_errors, rest.words)]
        estimate = estimate_wer([errors[pk] for pk in checked], others, text_alone)
    since = drafted(project).filter(recording__created_at__gt=batch.created_at).count()
    return Audit(batch, len(hits), len(checked), not waiting, estimate, since)
