"""The unpaid test that some batches set newcomers: its clips and its terms."""

from itertools import islice
from typing import NamedTuple

from django.db.models import QuerySet

from crowdscribe.apps.hits.batches.gold import gold_for
from crowdscribe.apps.hits.batches.scatter import is_scattered, scattered
from crowdscribe.apps.hits.models import Assignment, Transcriber, WorkSettings


class EntryTest(NamedTuple):
    clips: int
    max_wer: int  # in percent
    answered: int

    @property
    def current(self) -> int:
        return min(self.answered + 1, self.clips)


def entry_test(transcriber: Transcriber) -> EntryTest:
    """What someone is told of it. They need not have been saved yet."""
    return EntryTest(
        clips=len(entry_clip_ids(transcriber)),
        max_wer=WorkSettings.of(transcriber.project).entry_max_wer,
        answered=entry_answers(transcriber).count() if transcriber.pk else 0,
    )


def entry_clip_ids(transcriber: Transcriber) -> list[int]:
    length = WorkSettings.of(transcriber.project).entry_clips
    batches = transcriber.project.batches.filter(entry_test=True).order_by("scatter_share")
    strictest = next((batch for batch in batches if is_scattered(batch, transcriber)), None)
    if strictest:
        return list(islice(scattered(gold_for(transcriber), strictest), length))
    return list(gold_for(transcriber).values_list("pk", flat=True)[:length])


def entry_answers(transcriber: Transcriber) -> QuerySet[Assignment]:
    return transcriber.assignments.filter(status=Assignment.Status.TESTED)


def next_entry_clip(transcriber: Transcriber) -> int | None:
    """None once they have answered as many as the test has, or all that they can be given."""
    wanted = entry_clip_ids(transcriber)
    if entry_answers(transcriber).count() >= len(wanted):
        return None
    done = transcriber.assignments.filter(clip__in=wanted)
    done = done.exclude(status=Assignment.Status.EXPIRED, sheet__isnull=True)
    done_ids = set(done.values_list("clip", flat=True))
    return next((clip_id for clip_id in wanted if clip_id not in done_ids), None)
