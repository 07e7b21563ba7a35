"""The benchmark's steps that run inside the site, each in a process of its own."""

import os
import resource
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

from django.conf import settings
from django.db import connection
from django.test import Client

from benchmarks.load.corpus import CLIPS, EACH
from benchmarks.load.timing import PEOPLE, analyse, time_cycles
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.clip_audio import store_samples
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.batches.lifecycle import launch
from crowdscribe.apps.hits.models import Assignment, Batch, Hit
from crowdscribe.apps.jobs.models import UNFINISHED
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.cli import site
from crowdscribe.cli.main import crowdscribe
from testkit.people import signed_in_transcribers
from testkit.site import QUESTIONNAIRE, RECORDING, SENTENCES

WORK = "/projects/load/work/"


def importing(table: str) -> None:
    with patch.object(site, "run_here"):  # Scoring is timed apart.
        crowdscribe(["import", "load", table], standalone_mode=False)


def scoring(table: str) -> None:
    site.run_here(refresh().enqueue(Project.objects.get()))


def exporting(table: str) -> None:
    output = Path(table).with_name("exported.csv")
    command = ["export", "load", "--content=answers", "--format=csv", f"--output={output}"]
    crowdscribe(command, standalone_mode=False)


def cpu_seconds() -> float:
    """Of this process, and of the PostgreSQL process that serves it."""
    if connection.vendor != "postgresql":
        return time.process_time()
    connection.ensure_connection()
    status = Path(f"/proc/{connection.connection.info.backend_pid}/stat").read_text()
    ticks = status.rpartition(")")[2].split()[11:13]
    return time.process_time() + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def measured(step: str, table: str) -> dict[str, float]:
    began, cpu = time.perf_counter(), cpu_seconds()
    {"importing": importing, "scoring": scoring, "exporting": exporting}[step](table)
    return {
        "seconds": time.perf_counter() - began,
        "cpu": cpu_seconds() - cpu,
        "peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def fresh_batch(people: int) -> dict[str, Any]:
    """A batch of the paper's size beside the answered ones. Every clip is one spoken sentence."""
    project = Project.objects.get()
    remove_fresh_batch()
    sentence = SENTENCES[0]
    start, end = (int(float(sentence[edge]) * SAMPLE_RATE) for edge in ("start", "end"))
    sound = {"audio": store_samples(project, read_samples(RECORDING)[start:end])}
    sound |= {"end": (end - start) / SAMPLE_RATE, "language": "en"}
    clips = (Clip(project=project, name=f"fresh-{number}", **sound) for number in range(CLIPS))
    made = Clip.objects.bulk_create(clips, 2000)
    terms = {"assignments_per_hit": EACH, "answer_budget": EACH * CLIPS}
    launch(Batch(project=project, name="Fresh", **terms), [clip.pk for clip in made])
    analyse()
    return {"sessions": signed_in_transcribers(project, people), "text": sentence["text"]}


def remove_fresh_batch() -> None:
    Assignment.objects.filter(batch__name="Fresh").delete()
    Hit.objects.filter(batch__name="Fresh").delete()
    Batch.objects.filter(name="Fresh").delete()
    Clip.objects.filter(name__startswith="fresh-").only("pk").delete()
    Project.objects.get().jobs.filter(status__in=UNFINISHED).delete()


def cycles() -> dict[str, float]:
    scene = fresh_batch(PEOPLE)
    settings.JOBS_INLINE = False  # A finished HIT costs its message to the broker.
    clients = [Client(SERVER_NAME="localhost") for _ in scene["sessions"]]
    for client, cookies in zip(clients, scene["sessions"], strict=True):
        client.cookies.load(cookies)
    forms = [client.post(WORK).url for client in clients]

    def cycle(person: int) -> None:
        client = clients[person]
        assert client.get(forms[person]).status_code == 200
        forms[person] = client.post(forms[person], {"text": scene["text"], **QUESTIONNAIRE}).url
        assert forms[person] != WORK  # Submitting has claimed the next clip.

    return time_cycles(cycle)
