"""Loads the demo's material. Its drafts, scores and experiment are left to the real pipeline."""

import secrets
from dataclasses import replace
from decimal import Decimal
from itertools import count

from django.core.files.base import ContentFile
from django.db import transaction

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.drafts.tasks import start_drafting
from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.apps.demo.live import add_replay
from crowdscribe.apps.demo.recordings import MATERIAL, add_recordings
from crowdscribe.apps.exchange.imports.answer_rows import add_to_batch
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.plan import PRESETS
from crowdscribe.formats.answer_table import read_answers


@transaction.atomic
def open_demo() -> tuple[str, str]:
    """Make the demo unless it is there. Returns its user's name, and a new password."""
    project = Project.objects.filter(synthetic=True, owner__isnull=False).first() or _make_demo()
    user, password = User.objects.get(owned_projects=project), secrets.token_urlsafe(9)
    user.set_password(password)
    user.save()
    return user.username, password


def _make_demo() -> Project:
    names = ("demo" if number == 1 else f"demo{number}" for number in count(1))
    name = next(name for name in names if not User.objects.filter(username=name).exists())
    owner = User.objects.create_user(name)
    project = create_project(Project(name="Demo", synthetic=True), owner)
    add_recordings(project, gold=False, in_a_crowd="garden-4.opus")
    add_replay(project)
    for recording in project.recordings.order_by("pk"):
        start_drafting(project, recording, asked=False)
    _add_research_project(owner)
    _add_conversation(owner)
    return project


def _add_conversation(owner: User) -> None:
    """It is uploaded as anyone's would be, so the site itself finds who speaks when."""
    project = create_project(Project(name="Demo of a conversation", synthetic=True), owner)
    path = MATERIAL / "synthetic-visit.opus"
    add_recording(project, ContentFile(path.read_bytes(), path.name), Cutting.SPEAKERS)


def _add_research_project(owner: User) -> None:
    """It needs no neural model, and so no network."""
    project = create_project(Project(name="Demo of research", synthetic=True), owner)
    add_recordings(project, gold=True)
    batch = project.batches.create(
        name="First batch", reward=Decimal("0.05"), answer_budget=3 * project.clips.count()
    )
    add_to_batch(batch, read_answers(MATERIAL / "answers.tsv"))
    refresh().enqueue(project)
    lifecycle.start(
        project, "First experiment", replace(PRESETS["standard"].plan, curve=True), owner
    )
