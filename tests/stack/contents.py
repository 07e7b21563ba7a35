"""Everything that a site holds, read back in the ways that people read it. This runs inside it."""

import hashlib

from django.apps import apps
from django.test import Client
from django.urls import reverse

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.storage import files_under, read_file
from crowdscribe.apps.consensus.store import stored_history
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, load
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.dataset import thaw
from crowdscribe.apps.jobs.kinds import HANDLERS
from crowdscribe.apps.review.pay.balances import balances
from crowdscribe.platform.urls import project_patterns
from testkit.site import body, rows_of
from tests.site.routes import PROJECT_RULES, addresses_in_stored_data


def raw():
    """Every row and every file, exactly."""
    tables = {
        model._meta.label: [
            repr(_ordered(row)) for row in model._base_manager.order_by("pk").values()
        ]
        for model in apps.get_models(include_auto_created=True)
    }
    return tables | {name: hashlib.sha256(read_file(name)).hexdigest() for name in files_under("")}


def _ordered(value):
    """PostgreSQL keeps a JSON object's keys in an order of its own."""
    if isinstance(value, dict):
        return sorted((key, _ordered(inner)) for key, inner in value.items())
    return [_ordered(inner) for inner in value] if isinstance(value, list) else value


def links(paths, cookie):
    """A stranger's status at each path, the pages that show links, and whose the cookie is."""
    requester = Client(SERVER_NAME="localhost")
    requester.force_login(Project.objects.get(slug="talks").owner)
    pages = (requester.get(reverse(name, args=["talks"])).text for name in ("people", "links"))
    statuses = [Client(SERVER_NAME="localhost").get(path).status_code for path in paths]
    home = Client(SERVER_NAME="localhost", HTTP_COOKIE=f"sessionid={cookie}").get("/")
    return statuses, "".join(pages), home.wsgi_request.user.username


def meaning():
    """What a later version must still find, whatever has become of the tables."""
    project = Project.objects.get(slug="talks")
    requester, ana = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
    requester.force_login(project.owner)
    ana.force_login(User.objects.get(username="ana"))
    found = {
        content: rows_of(body(requester.get(f"/projects/talks/export/{content}.tsv")))
        for content in ("answers", "consensus")
    }
    found["pay"] = [
        {"earned": str(one.earned), "pending": str(one.pending), "paid": str(one.paid)}
        for _, one in sorted(balances(project).items())
    ]
    experiment = project.experiments.get()
    found["experiment"] = lifecycle.table(experiment)
    found["frozen"] = [{"text": answer.text} for answer in thaw(experiment.data).answers]
    found["captions"] = list(project.events.get().lines.values("start", "end", "text"))
    assert load(ModelFiles.from_json(project.speech_models.get().parts)).fingerprint
    assert stored_history(project).to_json()
    assert set(project.jobs.values_list("kind", flat=True)) <= set(HANDLERS)
    for name, path in addresses_in_stored_data(project, project_patterns):
        client = ana if PROJECT_RULES[name][1] == "assignment" else requester
        assert client.get(path).status_code in (200, 302, 405), name
    return found
