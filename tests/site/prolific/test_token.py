import json
import logging
from zipfile import ZipFile

from django.apps import apps

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.prolific.models import Account
from crowdscribe.platform.backups import saving
from testkit.prolific_stand_in import TOKEN
from tests.site.prolific.steps import look, ordered

PAGE = "/projects/talks/prolific/"


def test_tests_aim_at_loopback(settings):
    assert settings.PROLIFIC_URL.startswith("http://127.0.0.1:")


def test_a_token_that_does_not_work_is_neither_kept_nor_shown(prolific, requester):
    for wrong, reason in [(TOKEN + "x", "does not accept"), (f"{TOKEN}\nX: é", "not a whole")]:
        page = requester.post(PAGE, {"token": wrong}).text
        assert reason in page and TOKEN not in page
    prolific.__exit__()
    assert "cannot be reached" in requester.post(PAGE, {"token": TOKEN}).text
    assert not Account.objects.exists()


def test_the_token_is_in_no_row_page_log_or_backup(
    transactional_db, batch, prolific, requester, as_user, caplog, tmp_path
):
    caplog.set_level(logging.DEBUG)
    prolific.fail("POST studies/", 403)  # Its refusal quotes the header.
    study, account = look(ordered(batch)), Account.objects.get()
    assert study.note == "Prolific refused: Not for Token …"
    admin = as_user(User.objects.create_superuser("admin"))
    saving.save(tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as archive:
        shown = [archive.read(name).decode() for name in archive.namelist()]
    shown += [requester.get(page).text for page in (PAGE, study.get_absolute_url())]
    shown += [admin.get(f"/admin/prolific/account/{account.pk}/change/").text, caplog.text]
    shown.append(repr(Account.client_of(batch.project)))
    assert not [text for text in shown if TOKEN in text or account.sealed_token in text]
    rows = [list(model._base_manager.values()) for model in apps.get_models()]
    assert TOKEN not in json.dumps(rows, default=str)
    requester.post(f"{PAGE}disconnect/")
    assert not Account.objects.exists()
