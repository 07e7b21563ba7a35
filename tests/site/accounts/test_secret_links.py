from zipfile import ZipFile

import pytest
from django.conf import settings as site_settings
from django.contrib.sessions.models import Session
from django.test import Client

from crowdscribe.apps.accounts.membership import invite
from crowdscribe.apps.accounts.models import Invitation
from crowdscribe.apps.accounts.secret_links import as_stored
from crowdscribe.platform.backups.saving import save


@pytest.fixture
def invitation(project):
    return invite(project, "transcriber", None)


def opens(token):
    return Client().get(f"/join/{token}/").status_code == 200


def test_nothing_in_a_row_opens_its_link_which_the_page_still_shows(invitation, requester):
    stored = Invitation.objects.values_list(as_stored("token"), flat=True).get()
    token_digest, sealed = stored.split(".")
    assert invitation.token not in stored
    assert not any(map(opens, [stored, token_digest, sealed, token_digest * 2, "%25", "ñ"]))
    assert opens(invitation.token)
    assert invitation.token in requester.get("/projects/talks/people/").text


def test_after_a_change_of_key_the_old_link_and_the_one_shown_both_work(invitation, settings):
    settings.SECRET_KEY = "another key"
    shown = Invitation.objects.get()
    shown.save()
    assert shown.token != invitation.token
    assert opens(invitation.token) and opens(shown.token)
    shown.delete()
    assert not opens(invitation.token) and not opens(shown.token)


def test_a_sessions_row_signs_nobody_in_and_shows_nothing(requester):
    row, stranger = Session.objects.get(), Client()
    stranger.cookies[site_settings.SESSION_COOKIE_NAME] = row.session_key
    assert stranger.get("/").status_code == 302
    assert row.get_decoded() == {}
    assert requester.get("/").status_code == 200
    requester.post("/sign-out/")
    assert not Session.objects.exists()


def test_a_backup_holds_links_as_the_database_does(transactional_db, invitation, tmp_path):
    save(tmp_path / "site.zip")
    with ZipFile(tmp_path / "site.zip") as archive:
        rows = archive.read("tables/accounts_invitation.jsonl").decode()
    assert Invitation.objects.values_list(as_stored("token"), flat=True).get() in rows
    assert invitation.token not in rows
