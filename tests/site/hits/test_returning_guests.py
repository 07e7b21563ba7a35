from django.conf import settings
from django.test import Client
from django.urls import reverse

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project


def typists_link(project):
    return reverse("live-type", args=[project.events.create(name="Talk").typist_token])


def join(project, client, name):
    client.post(typists_link(project), {"name": name})
    return project.events.latest("pk").typists.get().transcriber


def test_a_guest_is_the_same_person_at_the_next_event(project, client):
    first = join(project, client, "Ana Pérez")
    del client.cookies[settings.SESSION_COOKIE_NAME]
    assert 'value="Ana Pérez"' in client.get(typists_link(project)).text
    assert join(project, client, "ana  pérez") == first


def test_a_name_alone_or_a_browser_alone_is_someone_else(project, client):
    first = join(project, client, "Ana")
    namesake = Client()
    others = [join(project, namesake, "Ana"), join(project, client, "Bo")]
    assert len({first, *others}) == 3
    assert [join(project, one, "Ana") for one in (client, namesake)] == [first, others[0]]
    elsewhere = create_project(Project(name="Other"), project.owner)
    assert join(elsewhere, client, "Ana").project == elsewhere


def test_a_block_follows_a_guest_to_the_next_event(project, client):
    join(project, client, "Ana")
    project.transcribers.update(blocked=True)
    assert "cannot take work" in client.post(typists_link(project), {"name": "Ana"}).text
