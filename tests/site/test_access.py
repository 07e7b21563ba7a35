"""Walks every route as every kind of person. A new route fails here until it has a rule.

The API's operations have their rules, and their walk, in test_api_access.py.
"""

import pytest
from django.apps import apps
from django.contrib import admin
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, reverse

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project, Submission, User
from crowdscribe.apps.hits.models import Visit
from crowdscribe.platform import urls
from testkit.furnished_project import furnish
from testkit.toy_engine import use_toy_engine
from tests.site import routes
from tests.site.routes import PROJECT_RULES, TYPISTS, address, named_rows

OF_THE_SITE = routes.ANYONE | routes.SIGNED_IN | routes.BY_SECRET_LINK | routes.BY_TOKEN


def every_route(patterns):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield pattern
        elif pattern.namespace not in ("admin", "api"):
            yield from every_route(pattern.url_patterns)


def tried(client, method, url):
    """The status, or "sign in". Whatever the request changes is undone."""
    with transaction.atomic():
        response = getattr(client, method)(url)
        transaction.set_rollback(True)
    signs_in = response.get("Location", "").startswith(("/sign-in/?", "/admin/login/?"))
    return "sign in" if signs_in else response.status_code


def test_every_route_has_a_rule():
    names = [route.name for route in every_route(urls.urlpatterns)]
    assert sorted(names) == sorted([*PROJECT_RULES, *OF_THE_SITE])


@pytest.mark.slow
def test_every_route_of_a_project_admits_its_roles_and_nobody_else(
    project, as_user, monkeypatch, subtests
):
    use_toy_engine(monkeypatch)
    furnish(project)
    rows, outsider = named_rows(project), User.objects.create_user("outsider")
    create_project(Project(name="Other"), outsider)
    members = {
        "transcriber": as_user(User.objects.get(username="ana")),
        "researcher": as_user(User.objects.get(username="researcher")),
        "requester": as_user(project.owner),
    }
    strangers = [as_user(outsider), as_user(User.objects.create_superuser("admin"))]
    colleague, recruit = as_user(User.objects.get(username="skipper")), Client()
    recruit.get(Visit.objects.get().get_absolute_url())
    for pattern in urls.project_patterns:
        admitted, kind = PROJECT_RULES[pattern.name]
        url, private = address(pattern, "talks", rows), kind == "assignment"
        with subtests.test(pattern.name):
            for method in ("get", "post"):
                assert tried(Client(), method, url) == "sign in"
                assert {tried(stranger, method, url) for stranger in strangers} == {404}
                for role in members.keys() - admitted:
                    assert tried(members[role], method, url) == 403
                if admitted != TYPISTS:
                    assert tried(recruit, method, url) == "sign in"
            others = [colleague, recruit, members["requester"]] if private else []
            attempts = [(other, url) for other in others]
            if kind:  # Our row, asked for through the outsider's own project.
                attempts.append((strangers[0], address(pattern, "other", rows)))
            for client, path in attempts:
                assert {tried(client, method, path) for method in ("get", "post")} - {405} == {404}
            for role in ["transcriber"] if private else admitted:
                assert tried(members[role], "get", url) in (200, 302, 405)
    with subtests.test("the admin lists and opens every model"):
        ours = [model for model in apps.get_models() if model.__module__.startswith("crowdscribe")]
        ours.remove(Submission)  # It is sealed, and gone in minutes.
        assert [model for model in ours if not admin.site.is_registered(model)] == []
        for model in ours:
            name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
            opened = reverse(f"{name}_change", args=[model.objects.earliest("pk").pk])
            for url in (reverse(f"{name}_changelist"), opened):
                assert tried(strangers[1], "get", url) == 200
                assert tried(members["requester"], "get", url) == "sign in"


@pytest.mark.parametrize("name", sorted(OF_THE_SITE))
def test_a_route_of_the_site_gives_a_visitor_only_what_is_public(name, db):
    [pattern] = [route for route in every_route(urls.urlpatterns) if route.name == name]
    url = reverse(name, kwargs=dict.fromkeys(pattern.pattern.regex.groupindex, "1"))
    statuses = {tried(Client(), method, url) for method in ("get", "post")} - {405}
    if name in routes.ANYONE:
        assert statuses <= {200, 302}
    elif name in routes.SIGNED_IN:
        assert statuses == {"sign in"}
    elif name in routes.BY_TOKEN:
        assert statuses <= {401, 403}
    elif name == "reset-password":
        assert "no longer works" in Client().get(url).text
    else:
        assert statuses == {404}
