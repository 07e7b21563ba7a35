"""What follows an event: pay, and one more alignment with hindsight."""

from crowdscribe.apps.events.models import Event, Line
from crowdscribe.apps.events.record import speech_model, typed_words
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.review.pay.ledger import credit_time
from crowdscribe.captions.lines import as_cues
from crowdscribe.engines.interface import HeardWord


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
    heard = event.heard.order_by("start").values_list("start", "end", "word", "rivals")
    words = as_a_whole(
        event.caption_settings,
        trigrams_for(event.language, speech_model(event)),
        typed_words(event),
        [HeardWord(*row) for row in heard],
        lambda now: run.report(min(now / (event.seconds or 1), 1), "Aligning the whole event"),
    )
    with run.writing():
        # Words that came late have asked for a newer alignment.
        if Event.objects.select_for_update(no_key=True).filter(pk=event_id, job=run.job).exists():
            event.lines.all().delete()
            Line.objects.bulk_create(
                Line(event=event, start=cue.start, end=cue.end, text=cue.text)
                for cue in as_cues(words)
            )
