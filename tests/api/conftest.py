import pytest
from django.test import Client

from crowdscribe.apps.api.tokens import make_token
from tests.site.conftest import as_user, own_files, owner, project, requester  # noqa: F401


@pytest.fixture
def with_token():
    """Its clients check CSRF, as a real one would, and send JSON unless they are given files."""

    def caller_of(user):
        token = make_token(user, "tests")
        client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

        def call(method, path, body=None, files=None):
            path = path if path.startswith("/") else f"/api/v1/projects/talks/{path}"
            if files is not None:
                return client.post(path, files)
            if method == "get":
                return client.get(path)
            return getattr(client, method)(path, body or {}, content_type="application/json")

        call.token, call.client = token, client
        return call

    return caller_of


@pytest.fixture
def api(with_token, project):  # noqa: F811
    return with_token(project.owner)
