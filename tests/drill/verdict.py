"""What must hold after the drill. This runs inside the site, and counts rows for itself."""

from collections import Counter

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.hits.models import COUNTED, Assignment, Hit
from crowdscribe.apps.jobs.inline import run_to_end
from crowdscribe.apps.jobs.models import Job, Status
from crowdscribe.apps.review.decisions import approve_overdue
from crowdscribe.apps.review.pay.balances import balances


def undisturbed():
    for job in Job.objects.filter(status=Status.QUEUED, parent=None):
        run_to_end(job, lambda job: None)
    return _results()


def _results():
    """Files are named by their content, so equal names are equal models and equal sounds."""
    study = Project.objects.get(slug="study")
    experiment = study.experiments.get()
    cut = study.clips.exclude(recording=None).order_by("name")
    return {
        "experiment's table": lifecycle.table(experiment),
        "recognised words": [result.hypotheses for result in experiment.results.all()],
        "adapted models": [model.parts for model in study.speech_models.order_by("name")],
        "cut clips": [
            [clip.name, clip.start, clip.end, clip.audio.name, len(clip.audio.read())]
            for clip in cut
        ],
    }


def examine(acknowledged, expected):
    project = Project.objects.get(slug="crowd")
    jobs = list(Job.objects.all())
    problems = [f"job {job} is {job.status}. {job.error}" for job in jobs if job.status != "done"]
    approve_overdue()  # The last few, for which the scheduler may not have had time.
    problems += [*of_answers(project, acknowledged), *of_hits(project), *of_ledger(project)]
    problems += [
        f"the {name} differ from an undisturbed run's"
        for name, result in _results().items()
        if result != expected[name] or not result
    ]
    return {
        "problems": [*problems, *of_consensus(project)],
        "jobs": len(jobs),
        "killed": sum(job.crashes > 0 for job in jobs),
        "cut_off": sum(job.outages > 0 for job in jobs),
    }


def of_answers(project, acknowledged):
    answers = Assignment.objects.filter(batch__project=project).exclude(submitted_at=None)
    stored, sent = Counter(answers.values_list("pk", "text")), Counter(map(tuple, acknowledged))
    if lost := sent - stored:
        yield f"{lost.total()} acknowledged answers are lost or changed, such as {min(lost)}"
    if extra := stored - sent:
        yield f"{extra.total()} stored answers were not the ones sent, such as {min(extra)}"


def of_hits(project):
    counted = Assignment.objects.filter(batch__project=project, status__in=COUNTED)
    answers = Counter(counted.values_list("hit", flat=True))
    hits = Hit.objects.filter(batch__project=project).select_related("batch")
    wrong = [
        hit.pk
        for hit in hits
        if {answers[hit.pk], hit.answered, hit.wanted} != {hit.batch.assignments_per_hit}
    ]
    if wrong:
        yield f"{len(wrong)} HITs have the wrong number of answers, such as HIT {wrong[0]}"


def of_ledger(project):
    found = balances(project)
    for person in project.transcribers.all():
        due = [answer.batch.reward for answer in person.assignments.filter(status__in=COUNTED)]
        entries = [entry.amount for entry in person.ledger.all()]
        if entries != due or found[person.pk].owed != sum(due) or person.approvals != len(due):
            yield f"{person} has earned ${sum(due)}, but the ledger says ${sum(entries)}"


def of_consensus(project):
    """Who answered what differs from run to run, so the same answers are fused again, in peace."""
    rows = Consensus.objects.filter(clip__project=project)
    under_fire = set(rows.values_list("clip", "text", "used"))
    project.cached_results.all().delete()
    run_to_end(refresh().enqueue(project), lambda job: None)
    if wrong := set(rows.values_list("clip", "text", "used")) - under_fire:
        yield f"{len(wrong)} clips lack the consensus that their answers give"
