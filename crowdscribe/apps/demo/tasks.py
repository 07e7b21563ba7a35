"""Once the demo is drafted, it is audited, simulated people answer its doubts, and a round runs."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import cycle, islice
from random import Random
from typing import Any

from django.db.models import Sum
from django.dispatch import receiver
from django.utils import timezone

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.evidence import by_clip
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.drafts.choice import base_to_tune
from crowdscribe.apps.corpus.signals import drafts_stored
from crowdscribe.apps.demo.recordings import MATERIAL, clip_rows
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.plan import PRESETS
from crowdscribe.apps.hits.batches.lifecycle import launch
from crowdscribe.apps.hits.models import Assignment, Batch
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.spending.audits import AuditQuote, start_audit
from crowdscribe.apps.spending.launch_form import BatchForm
from crowdscribe.apps.spending.quotes import Order, Outlook
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.fusion.reviewing.doubts import Kind
from crowdscribe.fusion.reviewing.simulation import CAREFUL, simulated_reply

AUDITED_CLIPS, ANSWERS_FOR_EACH = 12, 3
BUDGET = Decimal("0.75")
PEOPLE = [f"sim-{number:02}" for number in range(1, 5)]
LEFT_FOR_THE_VISITOR = 2  # clips of each kind


@receiver(drafts_stored)
def play_when_drafted(project: Project, **_: Any) -> None:
    if project.synthetic and not project.batches.exists():
        names = [row["clip"] for row in clip_rows()]
        if (
            project.clips.count()
            == project.clips.filter(name__in=names, draft__isnull=False).count()
        ):
            play().enqueue(project)


@job_kind("demo.play", Queue.LONG)
def play(run: Run) -> None:
    project = run.project
    with run.writing():
        if not project.batches.exists():
            audit = Batch(project=project, assignments_per_hit=ANSWERS_FOR_EACH)
            start_audit(AuditQuote(AUDITED_CLIPS, audit), project.owner)
            _answer(project)
    run.gather([refresh()], "Fusing the audit's answers")
    with run.writing():
        if project.batches.count() == 1:
            for order in _orders(project, Kind.CORRECT, "The most doubtful clips", BUDGET):
                launch(order.batch, order.clip_ids, project.owner)
            _answer(project)
            for kind in (Kind.SETTLE, Kind.CORRECT):
                _leave_for_the_visitor(project, kind)
            if base_to_tune(project, "en"):
                lifecycle.start(project, "First round", PRESETS["round"].plan, project.owner)


def _orders(project: Project, kind: Kind, name: str, budget: Decimal | None) -> list[Order]:
    terms = replace(BatchForm(project, kind, None).terms(), budget=budget)
    terms.batch.name = name
    return Outlook(terms).quote().orders


def _leave_for_the_visitor(project: Project, kind: Kind) -> None:
    for order in _orders(project, kind, f"For you to {kind.value}", None):
        if order.batch.kind == kind:
            clip_ids = order.clip_ids[:LEFT_FOR_THE_VISITOR]
            order.batch.answer_budget = len(clip_ids)
            launch(order.batch, clip_ids, project.owner)


def _answer(project: Project) -> None:
    people = [project.transcribers.get_or_create(name=name)[0] for name in PEOPLE]
    typed = by_clip(read_answers(MATERIAL / "answers.tsv"))
    places = project.batches.aggregate(all=Sum("hits__places", default=0))["all"]
    for person in islice(cycle(people), places * len(people)):
        if places and (turn := assignments.claim(person)):
            # As if it had taken a person's time, or it would be flagged as too fast.
            began = timezone.now() - timedelta(seconds=3 * turn.clip.seconds)
            Assignment.objects.filter(pk=turn.pk).update(claimed_at=began)
            assignments.submit(turn, _response(turn, typed))
            places -= 1


def _response(turn: Assignment, typed: Mapping[str, list[Answer]]) -> assignments.Response:
    name = turn.clip.name
    if sheet := turn.shown():
        said = next(row["text"] for row in clip_rows() if row["clip"] == name)
        return assignments.Response(simulated_reply(sheet, said, CAREFUL, Random(turn.pk)))
    one = typed[name][(turn.clip.assignments.count() - 1) % len(typed[name])]
    return assignments.Response(one.text, one.noise, one.difficulty, one.confidence, "en")
