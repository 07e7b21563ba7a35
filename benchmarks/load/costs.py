"""The CPU time and queries of each request for a clip, and of its fusion. Inside the site."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.test import Client

from benchmarks.load.inside import WORK, client_with, cpu_seconds
from benchmarks.load.scene import fresh_batch
from benchmarks.load.timing import queries_of
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.apps.jobs.models import Job, Queue, Status
from testkit.site import QUESTIONNAIRE

PEOPLE, WARMING, ROUNDS = 6, 2, 15
FORM = "application/x-www-form-urlencoded"


class Costs:
    def __init__(self) -> None:
        self.spent: dict[str, list[tuple[float, int]]] = defaultdict(list)

    def of(self, name: str, action: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        results, began = [], cpu_seconds()
        queries = queries_of(lambda: results.append(action(*arguments, **options)))
        self.spent[name].append((1000 * (cpu_seconds() - began), queries))
        assert getattr(results[0], "status_code", 200) < 400, name
        return results[0]


def answer(costs: Costs, client: Client, form: str, text: str) -> str:
    """As `crowd.Person` does it. Returns the next form."""
    post = partial(client.post, content_type=FORM, headers={"Accept": "application/json"})
    costs.of("Open the form", client.get, form)
    ahead = costs.of("Claim the next clip, and make its sound", post, f"{form}next/", "").json()
    costs.of("Fetch that sound", client.get, ahead["audio"])
    costs.of("Save the typing", post, f"{form}draft/", f"edited_at=1&text={text[:20]}")
    return costs.of("Submit", post, form, urlencode({"text": text, **QUESTIONNAIRE})).json()["next"]


def measure() -> list[tuple[str, float, float]]:
    """For one answer, on average. Every third finishes a HIT."""
    scene, costs = fresh_batch(PEOPLE), Costs()
    settings.JOBS_INLINE = False  # A finished HIT costs its message to the broker.
    clients = [client_with(cookies) for cookies in scene["sessions"]]
    forms = [client.post(WORK).url for client in clients]
    for turn in range(WARMING + ROUNDS):
        costs = Costs() if turn == WARMING else costs
        forms = [answer(costs, *own, scene["text"]) for own in zip(clients, forms, strict=True)]
        due = Job.objects.filter(status=Status.QUEUED, queue=Queue.SHORT)
        for pk in list(due.values_list("pk", flat=True)):
            costs.of("Fuse, in a worker", execute, pk)
    return [
        (name, *(sum(column) / (PEOPLE * ROUNDS) for column in zip(*rows, strict=True)))
        for name, rows in costs.spent.items()
    ]
