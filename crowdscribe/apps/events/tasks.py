"""What follows an event: pay, one more alignment with hindsight, and its recording."""

import tempfile
from dataclasses import replace

from django.core.files import File
from django.utils.text import slugify

from crowdscribe.apps.corpus.glossary import glossary_terms
from crowdscribe.apps.corpus.models import Cutting, Recording
from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.apps.events import kept_sound
from crowdscribe.apps.events.models import Event, Line
from crowdscribe.apps.events.record import corrected_cues, speech_model, typed_words
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.privacy.notes import hide_terms_in
from crowdscribe.apps.review.pay.ledger import credit_time
from crowdscribe.engines.interface import HeardWord

hide_terms_in(Event, "project", "name")


def pay_typists(event: Event) -> None:
    for typist in event.typists.filter(seconds__gt=0).select_related("transcriber"):
        if typist.transcriber and event.hourly_rate:
            key, note = f"event-{event.pk}-typist-{typist.pk}", f"Live captions: {event.name}"
            credit_time(typist.transcriber, key, typist.seconds, event.hourly_rate, note)


@job_kind("captioning.finish", Queue.SHORT)
def finish_event(run: Run, event_id: int) -> None:
    # Imported here: the web process queues this job, and does without the compiler.
    from crowdscribe.captions.methods import as_a_whole, trigrams_for

    event = Event.objects.filter(pk=event_id).first()
    if event is None:
        return
    with run.writing():
        pay_typists(event)
        if event.keeps_sound:
            keep_sound(event_id=event_id).enqueue(run.project)
    heard = event.heard.order_by("start").values_list("start", "end", "word", "rivals")
    words = as_a_whole(
        replace(event.caption_settings, terms=tuple(glossary_terms(event.project))),
        trigrams_for(event.language, speech_model(event)),
        typed_words(event),
        [HeardWord(*row) for row in heard],
        lambda now: run.report(min(now / (event.seconds or 1), 1), "Aligning the whole event"),
    )
    cues = corrected_cues(event, words)
    with run.writing():
        # Words that came late have asked for a newer alignment.
        if Event.objects.select_for_update(no_key=True).filter(pk=event_id, job=run.job).exists():
            event.lines.all().delete()
            if not cues:  # Or the live words, which were a removed typist's, would stand in.
                event.fixed.all().delete()
            Line.objects.bulk_create(
                Line(event=event, start=cue.start, end=cue.end, text=cue.text) for cue in cues
            )


@job_kind("captioning.keep_sound", Queue.LONG)
def keep_sound(run: Run, event_id: int) -> None:
    """Of an event that has been deleted, it only deletes the pieces."""
    event = Event.objects.filter(pk=event_id, kept_as=None).first()
    if event and (pieces := kept_sound.pieces_of(run.project, event_id)):
        recording = _recording_of(event, pieces)
        with run.writing():
            Event.objects.filter(pk=event_id).update(kept_as=recording)
    kept_sound.delete_pieces(run.project, event_id)


def _recording_of(event: Event, pieces: list[str]) -> Recording:
    name = f"{slugify(event.name, allow_unicode=True)[:60]}-event-{event.pk}.wav".lstrip("-")
    if made_before_a_crash := event.project.recordings.filter(file_name=name).first():
        return made_before_a_crash
    # Finding speakers takes a neural model too.
    cutting = Cutting.SPEAKERS if event.caption_settings.neural else Cutting.PAUSES
    with tempfile.TemporaryFile() as file:
        kept_sound.write_joined(pieces, file)
        return add_recording(event.project, File(file, name), cutting)
