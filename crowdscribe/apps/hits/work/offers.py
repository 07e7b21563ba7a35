"""Which clip a transcriber should get next. Nothing here takes a place."""

import secrets
from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from crowdscribe.apps.hits.batches.entry_test import entry_answers, entry_clip_ids, next_entry_clip
from crowdscribe.apps.hits.batches.gold import gold_for
from crowdscribe.apps.hits.batches.qualifications import mark_entry_test, obstacle
from crowdscribe.apps.hits.batches.scatter import allowed_clips
from crowdscribe.apps.hits.models import Assignment, Batch, Hit, Transcriber
from crowdscribe.fusion.reviewing.doubts import Kind

Purpose, Status = Assignment.Purpose, Assignment.Status


def batches_for(transcriber: Transcriber, state: Batch.State = Batch.State.OPEN) -> list[Batch]:
    """Those with a free place that are meant for people who came in as this person did."""
    has_room = Exists(Hit.objects.filter(batch=OuterRef("pk"), places__gt=0))
    batches = transcriber.project.batches.filter(has_room, state=state).order_by("pk")
    return [batch for batch in batches if _meant_for(transcriber, batch)]


def _meant_for(transcriber: Transcriber, batch: Batch) -> bool:
    own = Batch.Audience.MEMBERS if transcriber.user_id else Batch.Audience.VISITORS
    return batch.audience in (own, Batch.Audience.ANYONE)


def unfinished_test(transcriber: Transcriber) -> Batch | None:
    """The batch whose entry test they have begun. It goes on though the batch pauses or fills."""
    if transcriber.passed_entry_test is not None or transcriber.blocked:
        return None
    begun = entry_answers(transcriber).select_related("batch").last()
    return begun.batch if begun and _meant_for(transcriber, begun.batch) else None


def hits_for(transcriber: Transcriber, batch: Batch) -> QuerySet[Hit]:
    """The HITs with a free place whose clip this transcriber has not answered or skipped."""
    # A turn that ran out is taken up again only as it began: blind, or with the same sheet.
    alike = Q(sheet__isnull=True) if batch.kind == Kind.BLIND else Q(batch=batch, hit__isnull=False)
    done = transcriber.assignments.filter(clip=OuterRef("clip"))
    done = done.exclude(alike, status=Status.EXPIRED)
    return _open_to(transcriber, batch).filter(~Exists(done))


def _open_to(transcriber: Transcriber, batch: Batch) -> QuerySet[Hit]:
    allowed = allowed_clips(transcriber, batch, "clip__")
    return batch.hits.filter(allowed, places__gt=0, clip__awaits_hiding=False).order_by("pk")


def offers(transcriber: Transcriber) -> Iterator[Assignment]:
    """Unsaved assignments, best first. Others may take a place first, so there may be many."""
    for batch in batches_for(transcriber):
        while not obstacle(transcriber, batch):
            testing = batch.entry_test and transcriber.passed_entry_test is None
            gold_id = None if testing else _hidden_gold_clip(transcriber, batch)
            fresh = None if testing or gold_id else _lock_fresh_hit(transcriber, batch)
            # A clip that they let expire comes back last: a small team could else never finish.
            if not (hit := fresh or hits_for(transcriber, batch).first()):
                break
            turn = Assignment(batch=batch, transcriber=transcriber)
            if testing:
                if not (clip_id := next_entry_clip(transcriber)):
                    mark_entry_test(transcriber)
                    continue
                turn.purpose, turn.clip_id = Purpose.ENTRY, clip_id
            elif gold_id:
                turn.purpose, turn.clip_id = Purpose.CHECK, gold_id
                batch.gold_rate = 0  # If this offer is lost, the next is ordinary work.
            else:
                turn.hit_id, turn.clip_id = hit.pk, hit.clip_id
            yield turn
    if tested_by := unfinished_test(transcriber):
        mark_entry_test(transcriber)
        if clip_id := next_entry_clip(transcriber):
            yield Assignment(
                batch=tested_by, transcriber=transcriber, purpose=Purpose.ENTRY, clip_id=clip_id
            )


def _lock_fresh_hit(transcriber: Transcriber, batch: Batch) -> Hit | None:
    """One that nobody is taking right now. Else all would queue for the first, and most lose."""
    seen = Exists(transcriber.assignments.filter(clip=OuterRef("clip")))
    fresh = _open_to(transcriber, batch).filter(~seen)
    return fresh.select_for_update(of=["self"], no_key=True, skip_locked=True).first()


def _hidden_gold_clip(transcriber: Transcriber, batch: Batch) -> int | None:
    if batch.checks_taken >= batch.check_budget or secrets.randbelow(100) >= batch.gold_rate:
        return None
    unseen = ~Exists(transcriber.assignments.filter(clip=OuterRef("pk")))
    pool = gold_for(transcriber).filter(unseen, allowed_clips(transcriber, batch))
    if batch.kind != Kind.BLIND:
        pool = pool.filter(draft__isnull=False)
    if batch.entry_test:  # Everyone knows that those are gold.
        pool = pool.exclude(pk__in=entry_clip_ids(transcriber))
    clip_ids = list(pool.values_list("pk", flat=True)[:200])
    return secrets.choice(clip_ids) if clip_ids else None
