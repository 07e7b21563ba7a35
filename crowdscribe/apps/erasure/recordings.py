"""Deleting a recording. Its answers go with it, and the pay for them stays."""

from decimal import Decimal

from django.db import transaction
from django.db.models import (
    BigIntegerField,
    CharField,
    Count,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Sum,
    Value,
)
from django.db.models.functions import Cast, Coalesce, Concat, Greatest, Substr
from django.utils import timezone

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.models import Clip, Recording
from crowdscribe.apps.editor.tasks import forget_sound
from crowdscribe.apps.erasure import copies
from crowdscribe.apps.erasure.tasks import delete_audio
from crowdscribe.apps.experiments.fine_tuning.scratch import clear_soon
from crowdscribe.apps.hits.models import (
    UNDECIDED,
    Assignment,
    Batch,
    Hit,
    Transcriber,
    WorkSettings,
)
from crowdscribe.apps.hits.work import withdrawals
from crowdscribe.apps.jobs import lifecycle
from crowdscribe.apps.privacy.notes import forget_erased
from crowdscribe.apps.review.models import DELETED_ANSWER, Appeal, Entry
from crowdscribe.apps.review.pay.ledger import credit_reward
from crowdscribe.errors import InputError

Purpose, Status = Assignment.Purpose, Assignment.Status


def answers_to(clips: QuerySet[Clip]) -> QuerySet[Assignment]:
    return Assignment.objects.filter(clip__in=clips)


def unpaid_work(clips: QuerySet[Clip]) -> QuerySet[Assignment]:
    """Answers that nobody can review once the sound is gone, and those being typed right now."""
    typing = Q(status=Status.CLAIMED, claimed_at__isnull=False, expires_at__gt=timezone.now())
    work = answers_to(clips).filter(typing | Q(status__in=UNDECIDED), batch__imported=False)
    return work.exclude(purpose=Purpose.ENTRY)


def cost_of(work: QuerySet[Assignment]) -> Decimal:
    counts = work.values_list("batch__reward").annotate(Count("pk"))
    return sum((reward * count for reward, count in counts), Decimal(0))


@transaction.atomic
def delete_recording(recording: Recording, by: User | None, *, experiments: bool = False) -> None:
    project = Project.objects.select_for_update(no_key=True).get(pk=recording.project_id)
    if not project.recordings.filter(pk=recording.pk).exists():  # Someone else was first.
        return
    if project.events.filter(recording=recording, started_at__isnull=False, ended_at=None).exists():
        raise InputError(f"A live event is playing {recording}. End it first.")
    for job in filter(None, [recording.job, recording.machine_job]):
        lifecycle.cancel(job)
    # A cutting that did not finish has left sounds that no row names.
    sounds = list(recording.clips.values_list("audio", flat=True)) if recording.seconds else None
    delete_clips(project, recording.clips.all(), recording.name, experiments=experiments)
    delete_audio(original=recording.file.name, sounds=sounds).enqueue(project)
    forget_sound(recording)
    recording.delete()
    audit.record(project, by, "deleted a recording", recording.name)


def delete_clips(project: Project, clips: QuerySet[Clip], what: str, *, experiments: bool) -> None:
    """Pay for their answers, and delete the rows and what repeats them. Their audio is left.

    Call it in a transaction, with the project locked. A refusal calls the clips `what`.
    """
    answers, hits = answers_to(clips), Hit.objects.filter(clip__in=clips)
    # Before any answer is locked, since a fusion that is cancelled here may be waiting for one.
    if clips.exclude(draft=None, gold=None).exists() or answers.exists():
        project.cached_results.all().delete()  # They hold words, and do not say of which clip.
        copies.forget_history(project)
    # From here on, no answer to them can be claimed, sent or decided. People are locked
    # before their answers, which is the order that claims and decisions take.
    # All who can claim are among them, since a claim of a gold clip locks no HIT.
    at_work = Q(user__isnull=False) | ~Q(marketplace="") | Q(pk__in=answers.values("transcriber"))
    people = project.transcribers.filter(at_work).order_by("pk")
    list(people.select_for_update(no_key=True).values("pk"))
    list(clips.select_for_update(no_key=True).values("pk"))  # Fusion takes these, then answers.
    list(answers.select_for_update().values("pk"))
    list(hits.select_for_update().values("pk"))
    if Appeal.objects.filter(assignment__in=answers, settled_at=None).exists():
        raise InputError(f"Someone has appealed about a clip of {what}. Answer them first.")
    _pay_for(unpaid_work(clips))
    withdrawals.record(answers)
    _keep_pay(project, answers)
    _shrink_budgets(hits)
    copies.delete_transfers(project)
    clear_soon(project)
    if experiments:
        copies.delete_experiments(project)
    speakers = list(clips.values_list("speaker", flat=True).distinct())
    answers.delete()
    hits.delete()
    clips.delete()
    project.speakers.filter(pk__in=speakers, clips=None).delete()
    forget_erased(project)


def _pay_for(work: QuerySet[Assignment]) -> None:
    for assignment in work.select_related("batch"):
        credit_reward(assignment)
        Assignment.objects.filter(pk=assignment.pk).update(status=Status.APPROVED)
        Transcriber.objects.filter(pk=assignment.transcriber_id).update(
            approvals=F("approvals") + 1
        )


def _keep_pay(project: Project, answers: QuerySet[Assignment]) -> None:
    """What was read off the answers moves to the ledger: the time, and the cost for the cap."""
    paid = answers.filter(status=Status.APPROVED, batch__imported=False)
    keys = paid.values(key=Concat(Value("answer:"), Cast("pk", CharField())))
    answer_id = Cast(Substr(OuterRef("key"), len("answer:") + 1), BigIntegerField())
    seconds = Subquery(Assignment.objects.filter(pk=answer_id).values("work_seconds"))
    project.ledger.filter(kind=Entry.Kind.REWARD, key__in=keys).update(
        # A later answer may get the same id, after a restore.
        key=Concat(Value(DELETED_ANSWER), Cast("pk", CharField())),
        seconds=Coalesce(seconds, 0.0),
        note="For a clip that was deleted",
    )
    if cost := cost_of(paid.filter(purpose=Purpose.WORK)):
        settings, _ = WorkSettings.objects.get_or_create(project=project)
        WorkSettings.objects.filter(pk=settings.pk).update(extra_pay=F("extra_pay") + cost)


def _shrink_budgets(hits: QuerySet[Hit]) -> None:
    for batch, wanted in hits.values_list("batch").annotate(Sum("wanted")):
        Batch.objects.filter(pk=batch).update(
            answer_budget=Greatest(F("answer_budget") - wanted, 0)
        )
