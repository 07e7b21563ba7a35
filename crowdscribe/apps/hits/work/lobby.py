"""What there is for a transcriber to do, and whether their visit is over."""

from dataclasses import dataclass

from crowdscribe.apps.hits.batches.entry_test import EntryTest, entry_test, next_entry_clip
from crowdscribe.apps.hits.batches.qualifications import Obstacle, failed_test, obstacle
from crowdscribe.apps.hits.batches.scatter import how_many_of
from crowdscribe.apps.hits.models import Batch, Transcriber, Visit
from crowdscribe.apps.hits.work.assignments import Status, clips_left
from crowdscribe.apps.hits.work.offers import batches_for, hits_for, unfinished_test

Outcome = Visit.Outcome


@dataclass(frozen=True)
class Lobby:
    held: bool
    available: int
    batch: Batch | None  # the one that their next clip is from
    test: EntryTest | None  # if it comes next
    passed: bool  # They have taken the test here, and given no answer since.
    paused: bool  # There is work for them, once it is resumed.
    obstacle: str | None
    answers: int
    finished: bool = False  # Only a visit finishes, or is screened out.
    screened_out: bool = False

    @property
    def waiting(self) -> bool:
        return not (self.held or self.available or self.test or self.finished or self.screened_out)


def newcomers_test(newcomer: Transcriber) -> EntryTest | None:
    """The test that someone may meet first, to be told before anything is known of them."""
    untested = newcomer.passed_entry_test is None
    if untested and any(batch.entry_test for batch in batches_for(newcomer)):
        test = entry_test(newcomer)
        return test if test.clips else None
    return None


def lobby(transcriber: Transcriber, visit: Visit | None) -> Lobby:
    """A visit that is found to be over is marked so, for its code is about to be shown."""
    own = transcriber.assignments.filter(visit=visit)
    obstacles = {batch: obstacle(transcriber, batch) for batch in batches_for(transcriber)}
    counts = {
        b: how_many_of(hits_for(transcriber, b), transcriber, b)
        for b, why in obstacles.items()
        if not why
    }
    batch = next((batch for batch, count in counts.items() if count), None)
    available = min(sum(counts.values()), clips_left(visit)) if visit else sum(counts.values())
    held = own.filter(status=Status.CLAIMED).exists()
    answers = own.filter(submitted_at__isnull=False).exclude(status=Status.TESTED).count()
    answers += transcriber.withdrawals.filter(visit=visit, answered=True).count()
    tested = own.filter(status=Status.TESTED).exists()
    passed = tested and bool(transcriber.passed_entry_test) and not answers
    testing = _test_comes_next(transcriber, batch) and not (visit and visit.outcome)
    paused = not available and _has_paused_work(transcriber)
    in_the_way = None if available else _in_the_way(transcriber, obstacles, tested and not answers)
    if visit and not (visit.outcome or held or available or testing):
        if answers:
            _end(visit, Outcome.FINISHED)
        elif not paused:
            _end_unanswered(visit, in_the_way, tested=tested, passed=passed)
    return Lobby(
        held=held,
        available=available,
        batch=batch,
        test=entry_test(transcriber) if testing else None,
        passed=passed,
        paused=paused,
        obstacle=in_the_way.reason if in_the_way and not paused else None,
        answers=answers,
        finished=bool(visit and visit.outcome == Outcome.FINISHED),
        screened_out=bool(visit and visit.outcome == Outcome.SCREENED_OUT),
    )


def _test_comes_next(transcriber: Transcriber, batch: Batch | None) -> bool:
    if batch:
        return batch.entry_test and transcriber.passed_entry_test is None
    return bool(unfinished_test(transcriber) and next_entry_clip(transcriber))


def _has_paused_work(transcriber: Transcriber) -> bool:
    return any(
        not obstacle(transcriber, batch) and hits_for(transcriber, batch).exists()
        for batch in batches_for(transcriber, Batch.State.PAUSED)
    )


def _in_the_way(
    transcriber: Transcriber, obstacles: dict[Batch, Obstacle | None], just_tested: bool
) -> Obstacle | None:
    if just_tested and transcriber.passed_entry_test is False:
        return failed_test()  # also where the batch has since been paused, filled or closed
    return next(filter(None, obstacles.values()), None)


def _end_unanswered(
    visit: Visit, in_the_way: Obstacle | None, *, tested: bool, passed: bool
) -> None:
    link = visit.link
    if in_the_way and in_the_way.personal:
        # On Prolific everyone who is turned away is paid. Elsewhere, those who were tested.
        if link.screen_out_code and (tested or link.for_prolific):
            _end(visit, Outcome.SCREENED_OUT)
    elif passed:
        _end(visit, Outcome.FINISHED)  # They did all that was asked, and the work ran out.


def _end(visit: Visit, outcome: Visit.Outcome) -> None:
    Visit.objects.filter(pk=visit.pk, outcome="").update(outcome=outcome)
    visit.refresh_from_db(fields=["outcome"])
