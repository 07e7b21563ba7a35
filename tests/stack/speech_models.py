"""What the tests of the first release's models run inside its site."""

import sys
from importlib import import_module

from django.test import Client
from django.urls import reverse

from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.jobs.inline import run_to_end
from crowdscribe.apps.jobs.kinds import HANDLERS
from crowdscribe.apps.jobs.models import Job
from crowdscribe.apps.jobs.run import Run
from crowdscribe.platform.urls import project_patterns
from testkit.site import body
from tests.site.routes import addresses_in_stored_data


def web_process():
    """The heavy modules that are loaded once every page has been served, and a forecast."""
    import_module("crowdscribe.platform.asgi")
    project = Experiment.objects.get().project
    requester = Client(SERVER_NAME="localhost")
    requester.force_login(project.owner)
    for _, path in addresses_in_stored_data(project, project_patterns):
        response = requester.get(path)
        if response.streaming:
            body(response)
    form = Experiment.objects.get().settings | {"name": "New", "systems": ["best"]}
    page = requester.post(
        reverse("new-experiment", args=[project.slug]), form | {"least_confidence": 0.01}
    )
    assert "On this machine" in page.text
    return sorted({"numba", "pocketsphinx"} & set(sys.modules))


def repeated():
    """The tables of the stored experiment and of its repeat, and the kinds of the repeat's jobs."""
    original = Experiment.objects.get()
    again = lifecycle.repeat(original, original.project.owner)
    run_to_end(again.job, lambda job: None)
    kinds = again.project.jobs.filter(pk__gt=again.job_id).values_list("kind", flat=True)
    return lifecycle.table(original), lifecycle.table(again), list(kinds)


def resumed():
    """The stored results of some stored jobs, and what they give when they are run again."""
    kinds = ["adaptation.train", "adaptation.accumulate_chunk", "adaptation.decode"]
    jobs = Job.objects.filter(kind__in=kinds)
    jobs.update(status="running")
    return [job.result for job in jobs], [
        HANDLERS[job.kind](Run(job), **job.arguments) for job in jobs
    ]
