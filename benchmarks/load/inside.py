"""The benchmark's steps that run inside the site, each in a process of its own."""

import os
import resource
import time
from pathlib import Path
from unittest.mock import patch

from django.conf import settings
from django.db import connection
from django.test import Client

from benchmarks.load.scene import fresh_batch
from benchmarks.load.timing import PEOPLE, time_cycles
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.cli import site
from crowdscribe.cli.main import crowdscribe
from testkit.site import QUESTIONNAIRE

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


def client_with(cookies: dict[str, str]) -> Client:
    client = Client(SERVER_NAME="localhost")
    client.cookies.load(cookies)
    return client


def cycles() -> dict[str, float]:
    scene = fresh_batch(PEOPLE)
    settings.JOBS_INLINE = False  # A finished HIT costs its message to the broker.
    clients = [client_with(cookies) for cookies in scene["sessions"]]
    forms = [client.post(WORK).url for client in clients]

    def cycle(person: int) -> None:
        client = clients[person]
        assert client.get(forms[person]).status_code == 200
        forms[person] = client.post(forms[person], {"text": scene["text"], **QUESTIONNAIRE}).url
        assert forms[person] != WORK  # Submitting has claimed the next clip.

    return time_cycles(cycle)
