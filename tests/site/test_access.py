"""Walks every route as every kind of person. A new route fails here until it has a rule."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from crowdscribe.accounts.membership import create_project
from crowdscribe.accounts.models import Project, Role, User
from crowdscribe.adaptation import experiments
from crowdscribe.adaptation.plan import Plan, System
from crowdscribe.corpus import recognition
from crowdscribe.platform import urls
from tests.site.helpers import answer, launched, member, run_jobs, spoken_clips, transcriber

REQUESTER = {"requester"}
READERS = {"requester", "researcher"}
TYPISTS = {"requester", "transcriber"}

# Each route: who may use it, and the kind of row that its address names.
RULES = {
    "project": (READERS | TYPISTS, None),
    "people": (REQUESTER, None),
    "remove-member": (REQUESTER, "membership"),
    "revoke-invitation": (REQUESTER, "invitation"),
    "retry-job": (READERS, "job"),
    "recordings": (READERS, None),
    "upload": (REQUESTER, None),
    "remove-recording": (REQUESTER, "recording"),
    "transcribe-recording": (READERS, "recording"),
    "upload-gold": (REQUESTER, None),
    "clip-audio": (READERS, "clip"),
    "models": (READERS, None),
    "download-model": (READERS, "model"),
    "put-to-work": (READERS, "model"),
    "remove-model": (READERS, "base model"),
    "batches": (READERS, None),
    "new-batch": (REQUESTER, None),
    "work": (TYPISTS, None),
    "answer": (TYPISTS, "assignment"),
    "assignment-audio": (TYPISTS, "assignment"),
    "clips": (READERS, None),
    "clip": (READERS, "clip"),
    "edit-gold": (REQUESTER, "clip"),
    "batch": (READERS, "batch"),
    "transcribers": (READERS, None),
    "settings": (REQUESTER, None),
    "experiments": (READERS, None),
    "new-experiment": (READERS, None),
    "experiment": (READERS, "experiment"),
    "test-clips": (READERS, "experiment"),
    "experiment-table": (READERS, "experiment"),
    "experiment-data": (READERS, "experiment"),
    "cancel-experiment": (READERS, "experiment"),
    "repeat-experiment": (READERS, "experiment"),
    "export": (READERS, None),
}
OTHER_ARGUMENTS = {
    "system": "baseline",
    "name": "results",
    "content": "answers",
    "file_format": "tsv",
}


@pytest.fixture
def rows(project, monkeypatch):
    monkeypatch.setattr(recognition, "_decode", lambda parts, sound: "the")
    batch = launched(project, spoken_clips(project), each=1)
    worker = transcriber(project, "transcriber")
    assignments = [answer(worker, language="en") for _ in range(3)]
    experiment = experiments.start(project, "Trial", Plan([System("rover", "global")]), None)
    run_jobs()
    return {
        "membership": project.memberships.get(user=member(project, "leaver")),
        "invitation": project.invitations.create(role="transcriber"),
        "job": experiment.job,
        "recording": project.recordings.create(name="talk", file="talk"),
        "clip": assignments[0].clip,
        "model": project.speech_models.get(),
        "base model": project.speech_models.create(name="base", language="es"),
        "assignment": assignments[0],
        "batch": batch,
        "experiment": experiment,
    }


def address(pattern, slug, rows):
    kind = RULES[pattern.name][1]
    known = OTHER_ARGUMENTS | ({"pk": rows[kind].pk} if kind else {})
    arguments = {name: known[name] for name in pattern.pattern.converters}
    return reverse(pattern.name, kwargs={"slug": slug, **arguments})


def test_every_route_of_a_project_has_a_rule():
    assert {pattern.name for pattern in urls.project_patterns} == set(RULES)


def test_every_route_admits_its_roles_and_nobody_else(project, rows, as_user, subtests):
    outsider = User.objects.create_user("outsider")
    create_project(Project(name="Other"), outsider)
    people = {
        "transcriber": as_user(rows["assignment"].transcriber.user),
        "researcher": as_user(member(project, "researcher", Role.RESEARCHER)),
        "requester": as_user(project.owner),
    }
    for pattern in urls.project_patterns:
        admitted, kind = RULES[pattern.name]
        url = address(pattern, "talks", rows)
        with subtests.test(pattern.name):
            for method in ("get", "post"):
                assert getattr(Client(), method)(url).url.startswith("/sign-in/")
                assert getattr(as_user(outsider), method)(url).status_code == 404
                for role in people.keys() - admitted:
                    assert getattr(people[role], method)(url).status_code == 403
            if kind:  # Our row, asked for through the outsider's own project.
                through_theirs = address(pattern, "other", rows)
                assert as_user(outsider).post(through_theirs).status_code == 404
            for role in admitted - ({"requester"} if kind == "assignment" else set()):
                assert people[role].get(url).status_code in (200, 302, 405)


def test_the_admin_lists_and_opens_every_model(rows, as_user):
    client = as_user(User.objects.create_superuser("admin"))
    ours = [model for model in apps.get_models() if model.__module__.startswith("crowdscribe")]
    assert [model for model in ours if not admin.site.is_registered(model)] == []
    for model in ours:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert client.get(reverse(f"{name}_changelist")).status_code == 200
        if row := model.objects.first():
            assert client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200
