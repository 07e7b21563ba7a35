"""Scoring and fusion: one HIT at once, and the whole project from time to time."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings as site_settings
from django.db.models import F
from django.dispatch import receiver

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.consensus import evidence, likelihoods
from crowdscribe.apps.consensus.buying import buy_answers
from crowdscribe.apps.consensus.models import Consensus, FusionSettings, ProjectHistory
from crowdscribe.apps.consensus.signals import transcripts_changed
from crowdscribe.apps.consensus.store import (
    Snapshot,
    answered_clips,
    clips_to_fuse,
    save_consensus,
    stored_history,
)
from crowdscribe.apps.corpus.drafts.choice import OFF
from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.corpus.drafts.turns import LANES, for_a_turn, warmed_up
from crowdscribe.apps.corpus.glossary import glossary_terms
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.corpus.signals import corpus_changed, drafts_stored
from crowdscribe.apps.hits.models import Batch, Hit
from crowdscribe.apps.hits.signals import answers_changed, batch_changed
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Job, Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.engines.interface import DraftingModel
from crowdscribe.errors import InputError
from crowdscribe.fusion.align.clips import AlignedClips
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_clips
from crowdscribe.fusion.terms import with_terms

logger = logging.getLogger(__name__)

MOST_CLIPS_IN_A_TURN = 200
LEAST_REFRESH_DELAY = timedelta(seconds=20)
# Refreshes then take at most a tenth of one worker, however large the project grows.
DELAY_PER_REFRESH_SECOND = timedelta(seconds=10)


@receiver(answers_changed)
def fuse_when_changed(hit_id: int, project: Project, **_: Any) -> None:
    fuse_hit(hit_id=hit_id).enqueue(project)


@receiver(batch_changed)
def follow_batch(batch: Batch, **_: Any) -> None:
    if batch.max_assignments_per_hit:
        buy_answers(batch_id=batch.pk).enqueue(batch.project)
    if answered_clips(batch.project).exclude(consensus__used__gt=0).exists():
        refresh().enqueue(batch.project)


@receiver(corpus_changed)
def refresh_when_changed(project: Project, **_: Any) -> None:
    refresh().enqueue(project)


@receiver(drafts_stored)
def fuse_when_drafted(project: Project, clip_ids: list[int], **_: Any) -> None:
    fuse_drafts(clip_ids=clip_ids).enqueue(project)


def latest_refresh(project: Project) -> Job | None:
    """The refresh that a page should show: the newest that has started."""
    return project.jobs.filter(key=refresh().key).exclude(sent_at=None, attempt=0).last()


@job_kind("reliability.fuse_hit", Queue.SHORT)
def fuse_hit(run: Run, hit_id: int) -> None:
    project = run.project
    hit = Hit.objects.select_related("batch").filter(pk=hit_id).first()
    if hit is None:  # Its recording has been deleted.
        return
    stored = Consensus.objects.filter(clip=hit.clip_id)
    if hit.answered < hit.wanted and not stored.filter(used__gt=0).exists():
        return
    snapshot = Snapshot.of(project, project.clips.filter(pk=hit.clip_id))
    if not (snapshot.answers or snapshot.drafts):  # All were rejected.
        with run.writing():
            untouched = stored.filter(corrected=False, inherited=False, edit__isnull=True)
            untouched.filter(as_of__lte=snapshot.as_of).delete()
            transcripts_changed.send(Consensus, clip_ids=[hit.clip_id])
        return
    evidence.measure(run, snapshot.evidence_inputs)
    _fuse(run, snapshot)
    if hit.batch.max_assignments_per_hit:
        buy_answers(batch_id=hit.batch_id).enqueue(project)
    _refresh_later(project)


@job_kind("reliability.fuse_drafts", Queue.SHORT)
def fuse_drafts(run: Run, clip_ids: list[int]) -> None:
    """For clips that have new drafts, or new likelihoods."""
    snapshot = Snapshot.of(run.project, run.project.clips.filter(pk__in=clip_ids))
    _fuse(run, snapshot)
    if snapshot.answers or any(clip.gold is not None for clip in snapshot.clips.values()):
        _refresh_later(run.project)  # These say how far the machine can be trusted.


def _fuse(run: Run, snapshot: Snapshot) -> None:
    project = run.project
    settings = FusionSettings.of(project).resolved()
    heard = evidence.measured(project, snapshot.evidence_inputs)
    fused = fuse_clips(snapshot.aligned(project.language), settings, stored_history(project), heard)
    save_consensus(run, snapshot, settings.method, with_terms(fused, glossary_terms(project)))
    _ask_for_likelihoods(run, snapshot)


def _refresh_later(project: Project) -> None:
    last = ProjectHistory.objects.filter(project=project).defer("learned").first()
    delay = DELAY_PER_REFRESH_SECOND * last.refresh_seconds if last else timedelta()
    refresh().enqueue(project, max(delay, LEAST_REFRESH_DELAY))


def _ask_for_likelihoods(run: Run, snapshot: Snapshot) -> None:
    if site_settings.DRAFTING_MODEL == OFF:
        return
    for group in in_groups(snapshot.lacking_likelihoods):
        with run.writing():
            Draft.objects.filter(pk__in=group).update(likelihoods_due=True)
            for lane in sorted({pk % LANES for pk in group}):
                measure_likelihoods(lane=lane).enqueue(run.project)


@job_kind("reliability.measure_likelihoods", Queue.MODEL)
def measure_likelihoods(run: Run, lane: int) -> None:
    project = run.project
    due = Draft.objects.filter(clip__project=project, likelihoods_due=True).order_by("pk")
    due = due.alias(lane=F("clip_id") % LANES).filter(lane=lane)
    if not (first := due.first()):
        return
    alike = due.filter(revision=first.revision, language=first.language)
    try:
        model = Drafter(**first.scorer or {}).model(run)
    except (InputError, FileNotFoundError) as error:  # The next refresh asks again.
        logger.warning("Answers are fused without the likelihoods of %s: %s", first.model, error)
        alike.update(likelihoods_due=False)
    else:
        drafts = list(alike.select_related("clip")[:MOST_CLIPS_IN_A_TURN])
        _measure(run, model, drafts)
    if due.exists():
        measure_likelihoods(lane=lane).enqueue(project)


def _measure(run: Run, model: DraftingModel, drafts: Sequence[Draft]) -> None:
    found = [
        (draft, likelihoods.measured(run.project, draft, model))
        for draft in for_a_turn(drafts, warmed_up(model.recogniser()))
    ]
    with run.writing():
        for draft, columns in found:  # Unless it has been replaced meanwhile.
            Draft.objects.filter(pk=draft.pk, created_at=draft.created_at).update(**columns)
        fuse_drafts(clip_ids=[draft.pk for draft, _ in found]).enqueue(run.project)


@job_kind("reliability.refresh", Queue.LONG)
def refresh(run: Run) -> None:
    """Learn the workers' skill and the machine's, and fuse every clip again with them."""
    project = run.project
    started = time.monotonic()
    snapshot = Snapshot.of(project, clips_to_fuse(project))
    # Listening happens once: HITs that finish meanwhile are heard by their own jobs.
    unheard = (
        [] if run.job.children.exists() else evidence.unmeasured(project, snapshot.evidence_inputs)
    )
    groups = in_groups([snapshot.clips[each.clip].pk for each in unheard], evidence.CLIPS_PER_JOB)
    calls = [listen(clip_ids=group) for group in groups]
    run.gather(calls, "Aligning the answers with the audio", (0, 0.9))
    if not (snapshot.answers or snapshot.drafts):
        return
    run.report(0.9, "Scoring and fusing")
    settings = FusionSettings.of(project).resolved()
    heard = evidence.measured(project, snapshot.evidence_inputs)
    gold = {name: clip.gold for name, clip in snapshot.clips.items() if clip.gold is not None}
    aligned = snapshot.aligned(project.language)
    history = learn_history(aligned, project.language, heard, gold)
    # A block at a time, and each let go with what it has cached: all would not fit in memory.
    blocks, total = deque(aligned.blocks), len(aligned.blocks)
    del aligned
    terms = glossary_terms(project)
    while blocks:
        run.report(1 - 0.1 * len(blocks) / total, "Scoring and fusing")
        fused = fuse_clips(AlignedClips((blocks.popleft(),)), settings, history, heard)
        save_consensus(run, snapshot, settings.method, with_terms(fused, terms))
    _ask_for_likelihoods(run, snapshot)
    with run.writing():
        if not ProjectHistory.objects.filter(project=project, as_of__gt=snapshot.as_of).exists():
            learned = {"learned": history.to_json(), "refresh_seconds": time.monotonic() - started}
            ProjectHistory.objects.update_or_create(
                project=project, defaults={**learned, "as_of": snapshot.as_of}
            )


@job_kind("reliability.listen", Queue.BULK)
def listen(run: Run, clip_ids: list[int]) -> None:
    evidence.measure(
        run, Snapshot.of(run.project, run.project.clips.filter(pk__in=clip_ids)).evidence_inputs
    )
