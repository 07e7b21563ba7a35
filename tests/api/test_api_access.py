"""Calls every operation as every kind of person. A new one fails here until it has a rule."""

import re

import pytest
from django.db import transaction
from django.test import Client

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project, Role, User
from crowdscribe.apps.accounts.throttle import Rate
from crowdscribe.apps.api import access, root
from testkit.site import member
from tests.api.rows import one_of_everything

ANY_USER = "list_projects"
READERS = """
    get_project list_jobs get_job retry_job
    list_recordings get_recording transcribe_recording list_clips get_clip get_clip_audio
    get_consensus download_table start_export list_exports get_export download_export remove_export
    list_batches get_batch list_answers list_transcribers get_transcriber get_reliability_over_time
    get_statistics forecast_experiment start_experiment list_experiments get_experiment
    cancel_experiment repeat_experiment download_experiment_table download_experiment_data
    rename_experiment delete_experiment
    upload_model list_models put_model_to_work download_model remove_model
    get_draft get_quality transcribe_imported_clips list_drafting_models
    get_spending get_audit
    list_lines get_marks
    list_speakers
    list_events get_event download_captions list_event_corrections
"""
REQUESTERS = """
    create_project delete_project
    get_settings change_settings get_work_settings change_work_settings
    list_members remove_member list_invitations invite revoke_invitation list_audit_trail
    upload_recording delete_recording correct_clip undo_correction set_clip_gold upload_gold
    rename_recording delete_clip delete_imported_clips choose_drafting_model
    start_import list_imports get_import choose_columns confirm_import discard_import
    get_privacy change_privacy list_hidden_terms hide_terms remove_hidden_term list_suggestions
    list_hidden_stretches hide_stretch show_stretch_again get_original_clip get_original_audio
    quote_batch launch_batch pause_resume_or_close extend_batch
    rename_speaker merge_speakers set_clip_speaker
    forecast_spending quote_audit start_audit
    save_texts find_words replace_words split_clip join_clips retime_clip undo_recut change_speakers
    create_public_link list_public_links change_public_link
    list_review_queue approve_or_reject approve_unflagged list_open_reports settle_clip_reports
    block_or_unblock anonymise_transcriber get_balance get_transcriber_balance give_bonus
    list_ledger make_payout list_payouts download_payout
    get_prolific_connection connect_prolific disconnect_prolific
    make_study list_studies get_study publish_study retry_study stop_study
    price_bonuses list_bonus_payments pay_bonuses settle_lost_payment cancel_bonus_payment
    create_event delete_event start_event end_event replay_event get_event_links
    revoke_event_link remove_typist change_event
"""
ADMITTED = (
    dict.fromkeys(ANY_USER.split(), tuple(Role))
    | dict.fromkeys(READERS.split(), (Role.REQUESTER, Role.RESEARCHER))
    | dict.fromkeys(REQUESTERS.split(), (Role.REQUESTER,))
)
# Bodies that pass, so that a row of another project is refused for its own sake.
BODIES = {
    "create_project": {"name": "New"},
    "rename_recording": {"name": "New"},
    "rename_experiment": {"name": "New"},
    "rename_speaker": {"name": "New"},
    "merge_speakers": {"into": 1},
    "set_clip_speaker": {"name": "New"},
    "hide_stretch": {"start": 0, "end": 1},
    "correct_clip": {"text": "a"},
    "split_clip": {"clip_id": 1, "text": "a"},
    "retime_clip": {"clip_id": 1, "text": "a", "start": 0, "end": 1},
    "join_clips": {"clips": [{"clip_id": 1, "text": "a"}]},
    "undo_recut": {"clips": [{"clip_id": 1, "text": "a"}], "back": [1]},
    "change_speakers": {"clips": [{"clip_id": 1, "was": None, "name": "a"}]},
    "set_clip_gold": {"gold": "a"},
    "choose_columns": {"columns": {}},
    "pause_resume_or_close": {"state": "paused"},
    "extend_batch": {"most": 4},
    "settle_clip_reports": {"withdraw": True},
    "block_or_unblock": {"blocked": True},
    "give_bonus": {"amount": 1, "reason": "a", "key": "a"},
    "publish_study": {"agreed_cents": 1},
    "pay_bonuses": {"agreed_cents": 1},
    "price_bonuses": {"study": "a"},
    "settle_lost_payment": {"paid": True},
    "choose_drafting_model": {"language": "en", "choice": "off"},
    "put_model_to_work": {"at_work": True},
    "revoke_event_link": {"audience": "viewer"},
}
OPERATIONS = [
    (details["operationId"], method, path)
    for path, methods in root.schema()["paths"].items()
    for method, details in methods.items()
]


def test_every_operation_has_a_rule():
    assert sorted(name for name, _, _ in OPERATIONS) == sorted(ADMITTED)
    assert len(OPERATIONS) == len(list(root.operations()))


@pytest.mark.slow
def test_every_operation_admits_its_roles_and_nobody_else(project, requester, with_token, subtests):
    ids = one_of_everything(project)
    create_project(Project(name="Other"), outsider := User.objects.create_user("outsider"))
    people = {role: with_token(member(project, f"a {role}", role)) for role in Role}
    outsider = with_token(outsider)
    strangers = [Client(), requester, Client(headers={"Authorization": "Bearer crowdscribe_x"})]
    for name, method, template in OPERATIONS:
        path, body = template.format(**ids), BODIES.get(name)
        with subtests.test(name):
            assert [getattr(one, method)(path).status_code for one in strangers] == [401] * 3
            if "{slug}" in template:
                assert outsider(method, path, body).status_code == 404
            if re.search(r"\{\w+_id\}", template):  # Our row, through the outsider's project.
                theirs = template.format(**ids | {"slug": "other"})
                assert outsider(method, theirs, body).status_code == 404
            for role, call in people.items():
                with transaction.atomic():
                    status = call(method, path, body).status_code
                    transaction.set_rollback(True)
                assert (status == 403) == (role not in ADMITTED[name]) and status != 401


def test_only_the_schema_and_its_page_need_no_token(db, client):
    assert client.get("/api/v1/openapi.json").json()["info"]["title"] == "crowdscribe"
    page = client.get("/api/v1/docs").text
    assert "/ninja/swagger-ui-bundle.js" in page and '"url": "/api/v1/openapi.json"' in page
    assert not re.search(r'(src|href)="(https?:)?//', page)
    assert [client.get(f"/api/v1/{path}").status_code for path in ("", "mistyped")] == [401, 401]


def test_a_token_is_shown_once_kept_as_a_hash_and_revoked_by_its_user(project, requester, as_user):
    secret = re.search(r"crowdscribe_[\w-]+", requester.post("/tokens/", {"name": "CI"}).text)[0]
    assert "already have" in requester.post("/tokens/", {"name": "CI"}).text  # A reload.
    token = project.owner.tokens.get()
    assert secret[12:-4] not in str(vars(token)) + requester.get("/tokens/").text
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/v1/projects").json()["items"][0]["role"] == "requester"
    assert script.get("/tokens/").status_code == 302
    assert as_user(member(project, "other")).post(f"/tokens/{token.pk}/revoke/").status_code == 404
    requester.post(f"/tokens/{token.pk}/revoke/")
    assert script.get("/api/v1/projects").status_code == 401


def test_a_token_stops_with_its_account(project, api):
    User.objects.update(is_active=False)
    assert api("get", "clips").status_code == 401


def test_calls_past_the_rate_are_told_when_to_return(api, monkeypatch):
    monkeypatch.setattr(access, "CALLS", Rate("tests", times=1, seconds=60))
    first, second = api("get", "clips"), api("get", "clips")
    assert (first.status_code, second.status_code) == (200, 429)
    assert 0 < int(second.headers["Retry-After"]) <= 60
