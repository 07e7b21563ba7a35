"""Loads the demo's material. Its scores and its experiment are left to the real pipeline."""

import csv
import secrets
from dataclasses import replace
from decimal import Decimal
from itertools import count, groupby
from pathlib import Path

from django.core.files import File
from django.db import transaction

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.clip_audio import store_samples
from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.speakers import speakers_named
from crowdscribe.apps.corpus.uploads import store_upload
from crowdscribe.apps.demo.live import add_replay
from crowdscribe.apps.exchange.imports.answer_rows import add_to_batch
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.plan import PRESETS
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.formats.answer_table import read_answers

MATERIAL = Path(__file__).with_name("material")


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
    _add_recordings(project)
    add_replay(project)
    batch = project.batches.create(
        name="First batch", reward=Decimal("0.05"), answer_budget=3 * project.clips.count()
    )
    add_to_batch(batch, read_answers(MATERIAL / "answers.tsv"))
    refresh().enqueue(project)
    lifecycle.start(
        project, "First experiment", replace(PRESETS["standard"].plan, curve=True), owner
    )
    return project


def _add_recordings(project: Project) -> None:
    with (MATERIAL / "clips.tsv").open(encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table, dialect="excel-tab"))
    speakers = speakers_named(project, (row["speaker"] for row in rows))
    for file_name, clips in groupby(rows, key=lambda row: row["recording"]):
        path = MATERIAL / file_name
        samples = read_samples(path)
        with path.open("rb") as file:
            recording = project.recordings.create(
                name=path.stem,
                file_name=file_name,
                file=store_upload(project, "recordings", File(file)),
                cutting=Cutting.PAUSES,
                seconds=len(samples) / SAMPLE_RATE,
            )
        for row in clips:
            start, end = float(row["start"]), float(row["end"])
            sound = samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]
            recording.clips.create(
                project=project,
                name=row["clip"],
                speaker=speakers[row["speaker"]],
                language=project.language,
                start=start,
                end=end,
                audio=store_samples(project, sound),
                gold=row["text"],
            )
