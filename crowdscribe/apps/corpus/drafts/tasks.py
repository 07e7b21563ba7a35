"""Drafting a recording's clips, or a project's imported ones."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.clip_audio import load_samples, original_sound
from crowdscribe.apps.corpus.drafts.choice import drafter_for
from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.corpus.drafts.store import KEPT_FROM_THE_MACHINE, store_drafts
from crowdscribe.apps.corpus.drafts.turns import LANES, for_a_turn, warmed_up
from crowdscribe.apps.corpus.glossary import glossary_terms
from crowdscribe.apps.corpus.models import Clip, Cutting, Draft, Recording
from crowdscribe.apps.corpus.speech_models.recognition import MAX_DECODED_SECONDS
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.apps.jobs.kinds import Call, job_kind
from crowdscribe.apps.jobs.models import Job, Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.engines.drafting import draft_of
from crowdscribe.engines.interface import DraftingModel, Recogniser
from crowdscribe.engines.neural.languages import LanguageError
from crowdscribe.engines.steering import with_glossary
from crowdscribe.engines.streams import recognise_recording
from crowdscribe.errors import InputError

LEAST_CLIPS_IN_A_LANE = 4
# Where cutting heard a voice and the model no word, either may be right: half a speaker's pace.
MISSED_WORDS_A_SECOND = 1.25


@transaction.atomic
def start_drafting(project: Project, recording: Recording | None, *, asked: bool) -> Job | None:
    """With no recording, the imported clips. Only those who ask have a draft replaced."""
    recording_id = recording.pk if recording else None
    clips = clips_to_draft(project, recording_id, asked)
    drafters = _drafters(project, clips, asked)
    if asked and not drafters:
        languages = clips.values_list("language", flat=True)
        if language := languages.first():
            raise InputError(f"There is no speech model for {language_name(language)} yet.")
        raise InputError(
            "There is nothing to draft. A clip needs audio, and keeps a draft that was brought "
            "or that transcribers have been shown, or if the model at work was trained on it."
        )
    if not drafters:
        return None
    running = recording.machine_job if recording else latest_drafting_of_imported(project)
    if asked and running and running.unfinished and running.arguments["asked"]:
        return running
    call = draft(recording_id=recording_id, asked=asked)
    if all(drafter.is_sphinx for drafter in drafters):
        call = replace(call, queue=Queue.LONG)
    job = call.enqueue(project)
    if recording:
        recording.machine_job = job
        recording.save(update_fields=["machine_job"])
    return job


def latest_drafting_of_imported(project: Project) -> Job | None:
    keys = [draft(recording_id=None, asked=asked).key for asked in (False, True)]
    return project.jobs.filter(key__in=keys).last()


def clips_to_draft(project: Project, recording_id: int | None, asked: bool) -> QuerySet[Clip]:
    clips = project.clips.filter(recording=recording_id).exclude(audio="")
    if not asked:
        return clips.filter(draft=None)
    learned = trained_on(project).exclude(draft=None)
    return clips.exclude(KEPT_FROM_THE_MACHINE).exclude(pk__in=learned.values("pk"))


def trained_on(project: Project) -> QuerySet[Clip]:
    """By a model at work, whose drafts of them would only echo the answers."""
    return project.clips.filter(taught__at_work=True)


def _drafters(project: Project, clips: QuerySet[Clip], asked: bool) -> list[Drafter]:
    languages = sorted(clips.values_list("language", flat=True).distinct())
    return [one for code in languages if (one := drafter_for(project, code, asked=asked))]


def _not_yet_by(drafter: Drafter, terms: list[str], clips: QuerySet[Clip]) -> QuerySet[Clip]:
    own = Q(draft__revision=drafter.revision, draft__language=drafter.language)
    return clips.filter(language=drafter.language).exclude(own, draft__glossary=_key(terms))


def _key(terms: list[str]) -> str:
    return content_key(sorted(terms)) if terms else ""


@job_kind("corpus.draft", Queue.MODEL)
def draft(run: Run, recording_id: int | None, asked: bool) -> None:
    """Shared out once, so that a model that changes on the hub meanwhile changes nothing."""
    calls = [Call(lane.kind, Queue(lane.queue), lane.arguments) for lane in run.job.children.all()]
    run.gather(calls or list(_lanes(run, recording_id, asked)), "Drafting")


def _lanes(run: Run, recording_id: int | None, asked: bool) -> Iterator[Call]:
    clips, terms = clips_to_draft(run.project, recording_id, asked), glossary_terms(run.project)
    for unpinned in _drafters(run.project, clips, asked):
        try:
            drafter = unpinned.pinned(run)
        except LanguageError:
            if asked:
                raise
            continue  # People transcribe what no model knows, and nothing has gone wrong.
        lanes = min(
            math.ceil(_not_yet_by(drafter, terms, clips).count() / LEAST_CLIPS_IN_A_LANE), LANES
        )
        for lane in range(lanes):
            call = draft_lane(
                recording_id=recording_id, asked=asked, by=drafter.to_json(), lane=lane, lanes=lanes
            )
            yield replace(call, queue=drafter.queue)


@job_kind("corpus.draft_lane", Queue.MODEL)
def draft_lane(
    run: Run, recording_id: int | None, asked: bool, by: dict[str, Any], lane: int, lanes: int
) -> None:
    """The lanes' clips alternate, so that a recording fills in from its start."""
    drafter, terms = Drafter(**by), glossary_terms(run.project)
    clips = clips_to_draft(run.project, recording_id, asked)
    clips = clips.alias(lane=F("pk") % lanes).filter(lane=lane)
    left = list(_not_yet_by(drafter, terms, clips).order_by("start", "pk"))
    if not left:
        return
    model = drafter.model(run)
    if not model.can_recognise:
        raise InputError(
            f"The {language_name(model.language)} model has no language model. "
            "An experiment makes one from the crowd's text: put its model to work."
        )
    recogniser = _recogniser(model)
    turn, steered = for_a_turn(left, warmed_up(recogniser)), with_glossary(model, recogniser, terms)
    drafts = [_drafted(clip, drafter, steered, terms) for clip in turn]
    made = {draft.pk: draft for draft in drafts if draft}
    for pk in trained_on(run.project).filter(pk__in=made).values_list("pk", flat=True):
        made[pk].typical = False
    with run.writing():
        store_drafts(run.project, list(made.values()))
    if len(drafts) < len(left):
        done = run.job.progress
        run.give_way(done + (1 - done) * len(drafts) / len(left))


@lru_cache(maxsize=1)
def _recogniser(model: DraftingModel) -> Recogniser:
    return model.recogniser()


def _drafted(
    clip: Clip, drafter: Drafter, recogniser: Recogniser, terms: list[str]
) -> Draft | None:
    try:
        samples = load_samples(original_sound(str(clip.audio)))  # Its draft is hidden when stored.
    except FileNotFoundError:
        if Clip.objects.filter(pk=clip.pk).exists():
            raise
        return None  # It has just been deleted.
    heard = recognise_recording(recogniser, [samples], MAX_DECODED_SECONDS + 1)
    if not heard.words and clip.recording and clip.recording.cutting != Cutting.WHOLE:
        heard = heard._replace(missed=max(heard.missed, clip.seconds * MISSED_WORDS_A_SECOND))
    return Draft.of(
        clip,
        draft_of(heard),
        language=drafter.language,
        model=drafter.name,
        revision=drafter.revision,
        glossary=_key(terms),
        scorer=None if drafter.is_sphinx else drafter.to_json(),
    )
