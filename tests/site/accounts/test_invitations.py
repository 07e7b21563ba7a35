import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from crowdscribe.apps.accounts import first_administrator
from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project, Role, User
from testkit.site import member


def sign_up(url, name):
    password = "a long enough phrase"
    return Client().post(url, {"username": name, "password1": password, "password2": password})


@pytest.fixture
def invite(project, requester):
    def link(role):
        requester.post(reverse("people", args=["talks"]), {"role": role})
        return project.invitations.last().get_absolute_url()

    return link


def test_every_option_for_the_role_is_a_role(project, requester):
    form = requester.get(reverse("people", args=["talks"])).context["form"]
    assert [value for value, _ in form.fields["role"].choices] == Role.values


def test_a_transcribers_link_serves_many(project, invite):
    link = invite("transcriber")
    sign_up(link, "one")
    sign_up(link, "two")
    assert project.memberships.filter(role="transcriber").count() == 2


@pytest.mark.parametrize("role", ["researcher", "requester"])
def test_a_link_to_the_results_works_once(project, invite, role):
    link = invite(role)
    sign_up(link, "one")
    assert sign_up(link, "two").status_code == 404
    assert User.objects.get(username="one").role_in(project) == role
    assert not User.objects.filter(username="two").exists()


def test_expired_and_revoked_links_admit_nobody(project, invite, requester):
    expired = invite("transcriber")
    project.invitations.update(expires_at=timezone.now())
    revoked = invite("transcriber")
    requester.post(reverse("revoke-invitation", args=["talks", project.invitations.last().pk]))
    assert [sign_up(link, "x").status_code for link in (expired, revoked)] == [404, 404]


def test_a_link_never_narrows_a_role(project, invite, requester):
    requester.post(invite("transcriber"))
    assert project.owner.role_in(project) == Role.REQUESTER


def test_the_first_administrators_link_works_once(db):
    assert sign_up("/setup/guessed/", "intruder").status_code == 404
    link = first_administrator.link()
    sign_up(link, "admin")
    assert sign_up(link, "second").status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("admin", True)]


def test_administrators_see_the_projects_with_no_owner(project):
    administrator = User.objects.create_superuser("admin")
    ownerless = create_project(Project(name="Talks"), None)
    assert list(administrator.projects()) == [ownerless]
    assert (ownerless.slug, administrator.role_in(project)) == ("talks-2", None)


def test_a_transcriber_cannot_create_projects(project, as_user, requester):
    form = {"name": "Mine", "language": "es", "other_languages": ["en"]}
    assert as_user(member(project, "t")).post("/new-project/", form).status_code == 403
    assert requester.post("/new-project/", form).url == "/projects/mine/"
    assert Project.objects.get(slug="mine").languages == ["es", "en"]
