"""Which clip a transcriber should get next. Nothing here takes a place."""

import secrets
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from crowdscribe.apps.common.prepared import Argument, Prepared, PreparedObjects
from crowdscribe.apps.hits.batches.entry_test import entry_answers, entry_clip_ids, next_entry_clip
from crowdscribe.apps.hits.batches.gold import gold_for
from crowdscribe.apps.hits.batches.qualifications import mark_entry_test, obstacle
from crowdscribe.apps.hits.batches.scatter import allowed_clips, may_hear
from crowdscribe.apps.hits.models import Assignment, Batch, Hit, Transcriber
from crowdscribe.fusion.reviewing.doubts import Kind

Purpose, Status = Assignment.Purpose, Assignment.Status

_HAS_ROOM = Exists(Hit.objects.filter(batch=OuterRef("pk"), places__gt=0))
_WITH_ROOM = PreparedObjects(
    Batch.objects.filter(_HAS_ROOM, project=Argument("project"), state=Argument("state")).order_by(
        "pk"
    )
)
_OPEN_HITS = Hit.objects.filter(places__gt=0, clip__awaits_hiding=False).order_by("pk")


class Offer(NamedTuple):
    turn: Assignment  # unsaved
    unseen: bool  # It is known that they have had no turn at its clip.


def batches_for(transcriber: Transcriber, state: Batch.State = Batch.State.OPEN) -> list[Batch]:
    """Those with a free place that are meant for people who came in as this person did."""
    batches = _WITH_ROOM(project=transcriber.project_id, state=state.value)
    for batch in batches:
        batch.project = transcriber.project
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
    allowed = allowed_clips(transcriber, batch, "clip__")
    return _OPEN_HITS.filter(allowed, ~Exists(done), batch=batch)


def offers(transcriber: Transcriber) -> Iterator[Offer]:
    """The best first. Others may take a place first, so there may be many."""
    for batch in batches_for(transcriber):
        while not obstacle(transcriber, batch):
            testing = batch.entry_test and transcriber.passed_entry_test is None
            gold_id = None if testing else _hidden_gold_clip(transcriber, batch)
            fresh = None if testing or gold_id else _lock_fresh_hit(transcriber, batch)
            # A clip that they let expire comes back last: a small team could else never finish.
            if not (hit := fresh or hits_for(transcriber, batch).values_list("pk", "clip").first()):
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
                turn.hit_id, turn.clip_id = hit
            yield Offer(turn, unseen=bool(fresh))
    if tested_by := unfinished_test(transcriber):
        mark_entry_test(transcriber)
        if clip_id := next_entry_clip(transcriber):
            turn = Assignment(
                batch=tested_by, transcriber=transcriber, purpose=Purpose.ENTRY, clip_id=clip_id
            )
            yield Offer(turn, unseen=False)


def _fresh_hits(person: Any, batch: Any) -> QuerySet[Hit]:
    """It locks what nobody is taking now. Else all would queue for the first, and most lose."""
    seen = Exists(Assignment.objects.filter(transcriber=person, clip=OuterRef("clip")))
    fresh = _OPEN_HITS.filter(~seen, batch=batch)
    return fresh.select_for_update(of=["self"], no_key=True, skip_locked=True)


_FIRST_FRESH = Prepared(
    _fresh_hits(Argument("person"), Argument("batch")).values_list("pk", "clip", "clip__recording")[
        :1
    ]
)


def _lock_fresh_hit(transcriber: Transcriber, batch: Batch) -> tuple[int, int] | None:
    """The HIT and its clip."""
    if not (first := _FIRST_FRESH(person=transcriber.pk, batch=batch.pk)):
        return None
    # In a large crowd the first will nearly always do, which spares reading all they have heard.
    hit, clip, recording = first[0]
    if may_hear(transcriber, batch, clip, recording):
        return hit, clip
    allowed = allowed_clips(transcriber, batch, "clip__")
    return _fresh_hits(transcriber.pk, batch.pk).filter(allowed).values_list("pk", "clip").first()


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
