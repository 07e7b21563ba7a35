"""What holds for every request, whatever its page."""

import logging
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.test import Client
from django.utils import timezone

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus import clip_audio
from crowdscribe.apps.jobs.models import Job
from crowdscribe.apps.jobs.outages import StorageUnreachable
from testkit.site import member, spoken_clips


class Unreadable:
    def read(self, *_):
        raise AssertionError("the body was read")

    readline = read


def announce(client, path, megabytes):
    """A request that says it is large, and whose body must stay unread."""
    size = {"CONTENT_LENGTH": str(megabytes * 1024**2), "wsgi.input": Unreadable()}
    return client.generic("POST", path, CONTENT_TYPE="multipart/form-data; boundary=x", **size)


def test_strangers_and_transcribers_cannot_put_files_on_the_disk(project, client, as_user):
    for sender in (client, as_user(member(project, "typist"))):
        refused = announce(sender, "/sign-in/", 3)
        assert (refused.status_code, refused.text) == (413, "A request may be at most 2.5\xa0MB.\n")


def test_a_requester_hears_the_limit_before_sending_the_file(requester):
    refused = announce(requester, "/projects/talks/recordings/upload/", 2049)
    assert (refused.status_code, refused.text) == (413, "An upload may be at most 2.0\xa0GB.\n")


@pytest.mark.parametrize("path", ["/projects/ta%00lks/", "/projects/talks/clips/?q=a%00"])
def test_a_null_character_in_an_address_is_refused(requester, path):
    assert requester.get(path).status_code == 400


@pytest.mark.parametrize("path", ["/", "/sign-in/", "/projects/talks/", "/nothing", "/healthz"])
def test_every_page_has_the_policy_and_is_not_kept(requester, path):
    page = requester.get(path)
    assert page["Content-Security-Policy"].startswith("default-src 'self';")
    assert "unsafe" not in page["Content-Security-Policy"]
    assert "no-store" in page["Cache-Control"]
    assert page["Referrer-Policy"] == "same-origin"


def test_the_log_has_routes_and_no_secret_links(project, client, caplog):
    invitation = project.invitations.create(role="transcriber")
    with caplog.at_level(logging.INFO, "crowdscribe"):
        client.get(invitation.get_absolute_url())
    assert "GET /join/<token>/ 200" in caplog.text
    assert invitation.token not in caplog.text


def fail_with(error):
    def fail(*_, **__):
        raise error

    return fail


def test_a_missing_service_gives_a_page_that_says_to_wait(project, requester, monkeypatch):
    clip = spoken_clips(project)[0]
    monkeypatch.setattr(clip_audio, "cached_file", fail_with(StorageUnreachable("away")))
    without_storage = requester.get(f"/projects/talks/clips/{clip.pk}/audio/")
    monkeypatch.setattr("django.contrib.auth.get_user", fail_with(OperationalError("away")))
    for page in (without_storage, requester.get("/")):
        assert (page.status_code, page["Retry-After"]) == (503, "5")
        assert "Back in a moment" in page.text


def test_metrics_count_the_queue_and_the_failures(project, requester, as_user, settings):
    refresh().enqueue(project)
    Job.objects.update(status="failed")
    refresh().enqueue(project)
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=100))
    assert Client(headers={"Authorization": "Bearer "}).get("/metrics").status_code == 403
    settings.METRICS_TOKEN = "secret"
    assert requester.get("/metrics").status_code == 403
    assert as_user(User.objects.create_superuser("admin")).get("/metrics").status_code == 200
    text = Client(headers={"Authorization": "Bearer secret"}).get("/metrics").text
    figures = {
        line.split()[0]: float(line.split()[1]) for line in text.splitlines() if line[0] != "#"
    }
    assert figures['crowdscribe_jobs{queue="long",status="queued"}'] == 1
    assert figures['crowdscribe_jobs{queue="long",status="failed"}'] == 1
    assert figures['crowdscribe_jobs{queue="short",status="queued"}'] == 0
    assert figures['crowdscribe_queue_wait_seconds{queue="long"}'] == pytest.approx(100, abs=30)


def test_the_audit_page_lists_who_did_what_with_the_newest_first(project, requester):
    assert "Nothing has been decided" in requester.get("/projects/talks/audit/").text
    requester.post("/projects/talks/people/", {"role": "researcher"})
    leaver = project.memberships.get(user=member(project, "<b>leaver"))
    requester.post(f"/projects/talks/people/{leaver.pk}/remove/", follow=True)
    page = requester.get("/projects/talks/audit/")
    assert [(e.actor, e.action) for e in page.context["page"]] == [
        ("owner", "removed"),
        ("owner", "invited"),
    ]
    assert "&lt;b&gt;leaver" in page.text
    assert "leaver" not in requester.get("/projects/talks/audit/?action=invited").text
