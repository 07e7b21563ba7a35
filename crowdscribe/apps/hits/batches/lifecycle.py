"""The rules for a batch: launch, pause, resume, extend and close."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.drafts.store import mark_shown
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.batches.budget import within_cap
from crowdscribe.apps.hits.models import MAX_ASSIGNMENTS, Batch, Hit, Report
from crowdscribe.apps.hits.signals import batch_changed
from crowdscribe.apps.hits.work.assignments import release_unstarted
from crowdscribe.errors import InputError
from crowdscribe.fusion.reviewing.doubts import Kind
from crowdscribe.text.plurals import quantity

State = Batch.State


def unlaunched(project: Project, kind: Kind = Kind.BLIND) -> QuerySet[Clip]:
    """The clips with audio that are in no batch, or got no answer before theirs was closed.

    An import, an audit, a trial and a batch of a lighter kind do not count. Gold clips are kept
    back while a batch tests people with them. A clip is in the batches of those that it replaced.
    """
    hits = Hit.objects.filter(
        batch__imported=False,
        batch__purpose=Batch.Purpose.WORK,
        batch__kind__in=list(Kind)[: list(Kind).index(kind) + 1],
    ).exclude(wanted=0, batch__state=State.CLOSED)
    own, former = (hits.filter(clip=OuterRef(clip)) for clip in ("pk", "to_clip"))
    heirs = Clip.stands_for.through.objects.filter(Exists(former)).values("from_clip")
    clips = project.clips.filter(~Exists(own), withdrawn=False, replaced=False)
    clips = clips.exclude(pk__in=heirs).exclude(audio="").order_by("pk")
    testing = project.batches.filter(Q(entry_test=True) | Q(gold_rate__gt=0))
    return clips.exclude(gold__gt="") if testing.exclude(state=State.CLOSED).exists() else clips


def answers_held(clips: QuerySet[Clip], kind: Kind) -> Counter[int]:
    """For each clip, its answers of this kind: those that count, and those on their way."""
    hits = Hit.objects.filter(clip__in=clips, batch__kind=kind)
    return Counter(dict(hits.values_list("clip").annotate(Sum("wanted"))))


def first_answers(batch: Batch, held: int) -> int:
    """A clip is bought only the answers that it lacks."""
    return max(batch.assignments_per_hit - held, 1)


def launch(batch: Batch, clip_ids: Sequence[int], by: User | None = None) -> Batch:
    """Save the batch, with one HIT for each of these clips. They are offered in this order."""
    project, kind = batch.project, Kind(batch.kind)
    with within_cap(project):  # A second click on Launch waits here, and finds its clips taken.
        free = set(unlaunched(project, kind).values_list("pk", flat=True))
        held = answers_held(project.clips.all(), kind)
        if not clip_ids:
            raise InputError("There is no clip to launch.")
        if not set(clip_ids) <= free or any(held[pk] >= batch.most_per_hit for pk in clip_ids):
            raise InputError("These clips have already been launched.")
        batch.save()
        wanted = {pk: first_answers(batch, held[pk]) for pk in clip_ids}
        hits = (Hit(batch=batch, clip_id=pk, wanted=n, places=n) for pk, n in wanted.items())
        Hit.objects.bulk_create(hits, batch_size=2000)
        if kind != Kind.BLIND:
            for group in in_groups(sorted(clip_ids)):
                mark_shown(project.clips.filter(pk__in=group))
        audit.record(
            project,
            by,
            "launched a batch",
            f"{batch}: {quantity(len(clip_ids), 'clip')}",
        )
    return batch


def _lock_unless_closed(batch: Batch) -> None:
    batch.refresh_from_db(from_queryset=Batch.objects.select_for_update(no_key=True))
    if batch.imported or batch.state == State.CLOSED:
        raise InputError(
            f"{batch} is {'imported' if batch.imported else 'closed'}: it stays as it is."
        )


@transaction.atomic
def set_state(batch: Batch, state: State, by: User | None = None) -> None:
    """Whoever is typing a clip of a paused or closed batch can finish it, and is paid."""
    _lock_unless_closed(batch)
    batch.state = state
    if state == State.CLOSED:
        batch.check_budget = batch.checks_taken
        _close(batch.hits.all())
    batch.save(update_fields=["state", "check_budget"])
    if state != State.OPEN:
        transaction.on_commit(lambda: release_unstarted(batch.assignments.all()))
    batch_changed.send(Batch, batch=batch)
    done = {State.OPEN: "resumed", State.PAUSED: "paused", State.CLOSED: "closed"}[state]
    audit.record(batch.project, by, f"{done} a batch", batch.name)


@transaction.atomic
def set_audience(batch: Batch, audience: Batch.Audience, by: User | None = None) -> None:
    """Whoever is typing one of its clips can finish it."""
    _lock_unless_closed(batch)
    batch.audience = audience
    batch.save(update_fields=["audience"])
    transaction.on_commit(lambda: release_unstarted(batch.assignments.all()))
    audit.record(batch.project, by, "changed who may take a batch", f"{batch}: {audience.label}")


@transaction.atomic
def set_scatter(batch: Batch, scatter: Batch.Scatter, share: int, by: User | None = None) -> None:
    if not 1 <= share <= 100:
        raise InputError("A share is from 1 to 100 percent.")
    _lock_unless_closed(batch)
    batch.scatter, batch.scatter_share = scatter, share
    batch.save(update_fields=["scatter", "scatter_share"])
    detail = f"{batch}: {scatter.label.lower()}, {share}%"
    audit.record(batch.project, by, "changed how a batch is scattered", detail)


def extend(batch: Batch, most: int, by: User | None = None) -> None:
    """Raise the answers that a HIT may have. It is a total, so a repeated request buys nothing.

    The rise is bought for each clip, or on average where the batch buys as needed.
    """
    with within_cap(batch.project):
        _lock_unless_closed(batch)
        if not batch.most_per_hit <= most <= MAX_ASSIGNMENTS:
            raise InputError(f"Give from {batch.most_per_hit} to {MAX_ASSIGNMENTS} answers a clip.")
        if not (more := most - batch.most_per_hit):
            return
        hits = batch.hits.filter(closed=False)
        added = more * hits.count()
        if batch.max_assignments_per_hit:
            batch.max_assignments_per_hit = most
        else:
            batch.assignments_per_hit = most
            ask_for_more(hits, more)
        batch.answer_budget += added
        batch.check_budget += checks_among(added, batch.gold_rate)
        batch.save()
        batch_changed.send(Batch, batch=batch)
        audit.record(batch.project, by, "extended a batch", f"{batch}: {more} more a clip")


def checks_among(answers: int, gold_rate: int) -> int:
    """How many hidden gold clips make up that share of all the clips given out."""
    return -(-answers * gold_rate // (100 - gold_rate))


def ask_for_more(hits: QuerySet[Hit], more: int) -> None:
    hits.filter(closed=False).update(wanted=F("wanted") + more, places=F("places") + more)


def _close(hits: QuerySet[Hit]) -> None:
    hits.update(closed=True, wanted=F("wanted") - F("places"), places=0)


@transaction.atomic
def settle_reports(clip: Clip, *, withdraw: bool, by: User | None = None) -> None:
    """Answer the reports of a bad clip, by taking it out of its batch or by leaving it in."""
    Report.objects.filter(assignment__clip=clip).update(settled=True)
    if withdraw:
        Clip.objects.filter(pk=clip.pk).update(withdrawn=True)
        clip.stand_ins.update(withdrawn=True)
        _close(clip.hits.all())
        transaction.on_commit(lambda: release_unstarted(clip.assignments.all()))
        for batch in Batch.objects.filter(hits__clip=clip):
            batch_changed.send(Batch, batch=batch)
    audit.record(clip.project, by, "withdrew a clip" if withdraw else "kept a clip", clip.name)
