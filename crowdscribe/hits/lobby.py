"""What there is for a transcriber to do, and whether their visit is over."""

from dataclasses import dataclass

from crowdscribe.hits.assignments import Status, clips_left
from crowdscribe.hits.models import Batch, Transcriber, Visit, WorkSettings
from crowdscribe.hits.offers import hits_for, open_batches
from crowdscribe.hits.qualifications import obstacle


@dataclass(frozen=True)
class Lobby:
    held: bool
    available: int
    batch: Batch | None  # the one that their next clip is from
    entry_clips: int  # 0 unless the entry test comes first
    obstacle: str | None
    answers: int
    finished: bool  # Only a visit finishes, and only once it has given an answer.
    screened_out: bool  # The visit took the entry test, and got no work after it.


def lobby(transcriber: Transcriber, visit: Visit | None) -> Lobby:
    own = transcriber.assignments.filter(visit=visit)
    obstacles = {batch: obstacle(transcriber, batch) for batch in open_batches(transcriber)}
    counts = {b: hits_for(transcriber, b).count() for b, why in obstacles.items() if not why}
    batch = next((batch for batch, count in counts.items() if count), None)
    available = sum(counts.values())
    if visit:
        available = min(available, clips_left(visit))
    held = own.filter(status=Status.CLAIMED).exists()
    answers = own.filter(submitted_at__isnull=False).exclude(status=Status.TESTED).count()
    over = bool(visit and not held and not available)
    tested_first = batch and batch.entry_test and transcriber.passed_entry_test is None
    return Lobby(
        held=held,
        available=available,
        batch=batch,
        entry_clips=WorkSettings.of(transcriber.project).entry_clips if tested_first else 0,
        obstacle=None if available else next(filter(None, obstacles.values()), None),
        answers=answers,
        finished=over and answers > 0,
        screened_out=over and not answers and own.filter(status=Status.TESTED).exists(),
    )
