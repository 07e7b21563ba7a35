import pytest
from django.test import Client
from django.utils import translation

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project, User


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture(autouse=True)
def in_english():
    """A request leaves its language active, which would reach the next test."""
    translation.deactivate()


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner")


@pytest.fixture
def project(owner):
    return create_project(Project(name="Talks"), owner)


@pytest.fixture
def as_user():
    def client_of(user):
        client = Client()
        client.force_login(user)
        return client

    return client_of


@pytest.fixture
def requester(project, as_user):
    return as_user(project.owner)
