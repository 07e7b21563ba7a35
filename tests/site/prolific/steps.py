from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from crowdscribe.apps.hits.recruiting.transcribers import set_profile, start_visit
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.hits.work.lobby import lobby
from crowdscribe.apps.prolific.studies.lifecycle import order
from crowdscribe.apps.prolific.studies.terms import StudyForm, Work
from crowdscribe.apps.prolific.tasks import queue_due_studies
from crowdscribe.apps.review.tasks import queue_due_payments
from testkit.site import response, run_jobs

TERMS = {"title": "Clips", "description": "a <b> & c", "clips_per_visit": 1, "places": 10}
TERMS |= {"minutes": 6, "reward": "1.50"}


def ordered(batch, **terms):
    form = StudyForm(batch.project, Work.left_in(batch), TERMS | terms)
    assert form.is_valid(), form.errors
    return order(form, [batch], None)


def look(errand, minutes=0):
    """What the scheduler and a worker do, so many minutes on."""
    passed = timedelta(minutes=minutes)
    errand.row.update(moved_at=F("moved_at") - passed, look_at=F("look_at") - passed)
    queue_due_studies()
    queue_due_payments()
    run_jobs()
    return errand.row.get()


def seconds_to_next_look(errand):
    return (errand.look_at - timezone.now()).total_seconds()


def finished_visit(prolific, study):
    """Returns the submission and the answer."""
    row, _ = prolific.take_part(study.remote_id, "AWAITING REVIEW")
    visit = start_visit(study.link, row["participant"], study.remote_id, row["id"])
    set_profile(visit.transcriber, "en", False)
    answer = assignments.submit(assignments.claim(visit.transcriber, visit), response())
    assert lobby(visit.transcriber, visit).finished
    return row, answer
