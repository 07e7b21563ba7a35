from decimal import Decimal
from io import BytesIO

import mammoth
import pytest
from django.db import OperationalError

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.api import corpus
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.apps.hits.models import Assignment, Batch
from crowdscribe.formats.answer import Answer
from testkit.site import (
    SENTENCES,
    answer,
    body,
    rows_of,
    run_jobs,
    spoken_clips,
    text_clips,
    transcriber,
    upload,
)
from testkit.toy_engine import use_toy_engine


def test_a_batch_runs_from_its_quote_to_its_payout(project, api):
    text_clips(project, 2)
    terms = {"assignments_per_hit": 1, "reward": "0.25", "questions": ["noise"]}
    quote = api("post", "batches/quote", terms).json()
    assert (quote["clips"], Decimal(quote["most_cost"])) == (2, Decimal("0.5"))
    dearer = api("post", "batches", terms | {"reward": 1, "agreed": quote["terms"]})
    assert dearer.status_code == 422 and not project.batches.exists()
    batch = api("post", "batches", terms | {"agreed": quote["terms"]}).json()
    assert (batch["questions"], batch["min_approval_rate"]) == (["noise"], 95)
    assert batch["instructions"] == Batch().instructions.strip()

    worker = transcriber(project, "ana")
    good, bad = answer(worker, "bon jour"), answer(worker, "zzz")
    run_jobs()
    assert {row["id"] for row in api("get", "review").json()["items"]} == {good.pk, bad.pk}
    rejection = {"decision": "reject", "answer_ids": [bad.pk]}
    assert "Give a reason" in api("post", "review", rejection).json()["detail"]
    assert api("post", "review", rejection | {"reason": "No words."}).json() == {"changed": 1}
    api("post", "review", {"decision": "approve", "answer_ids": [good.pk]})
    progress = api("patch", f"batches/{batch['id']}", {"state": "paused"}).json()["progress"]
    assert (progress["answered"], progress["wanted"]) == (1, 2)

    for _ in range(2):
        api("post", f"transcribers/{worker.pk}/bonus", {"amount": 2, "reason": "a", "key": "k"})
    payout = api("post", "payouts").json()
    (line,) = rows_of(body(api("get", f"payouts/{payout['id']}/file")), "excel")
    assert (payout["cents"], line["worker"], line["amount"]) == (225, "ana", "2.25")
    assert {row["actor"] for row in api("get", "audit").json()["items"]} == {"owner"}


def test_an_answer_of_another_project_cannot_be_decided(project, api):
    other = create_project(Project(name="Other"), None)
    import_answers(other, [Answer("a", "ana", "hello")], {}, "answers")
    decision = {"decision": "approve", "answer_ids": [Assignment.objects.get().pk]}
    assert api("post", "review", decision).status_code == 404
    assert Assignment.objects.get().status == "submitted"


def test_the_forms_rules_hold_and_name_their_field(project, api):
    text_clips(project, 1)
    for wrong in [
        {"assignments_per_hit": 26},
        {"rewards": 1},
        {"reward": "lots"},
        {"gold_rate": 5},
    ]:
        refused = api("post", "batches", wrong)
        assert refused.status_code == 422
        assert [name.partition(".")[0] for name in refused.json()["fields"]][:1] == list(wrong)


def test_a_change_keeps_the_fields_that_it_does_not_name(project, api):
    api("patch", "settings", {"method": "rover", "alpha": 0.5, "other_languages": ["es"]})
    assert api("patch", "settings", {"name": "Lectures", "alpha": None}).json() == {
        "name": "Lectures",
        "languages": ["en", "es"],
        "currency": "USD",
        "method": "rover",
        "alpha": None,
        "beta": None,
        "empty_confidence": None,
    }
    link = api("post", "links", {"marketplace": "prolific", "completion_code": "C1"}).json()
    assert link["completion_url"].endswith("complete?cc=C1")
    assert api("patch", f"links/{link['id']}", {"active": False}).json() == link | {"active": False}


def test_pages_lead_through_every_row_once_in_as_many_queries(
    project, api, django_assert_max_num_queries
):
    import_answers(project, [Answer(f"c{n}", f"w{n}", "a", f"s{n}") for n in range(50)], {}, "t")
    for kind in ("clips", "answers", "transcribers"):
        ids, path = [], f"{kind}?limit=20"
        while path:
            with django_assert_max_num_queries(14):
                page = api("get", path).json()
            ids, path = ids + [row["id"] for row in page["items"]], page["next"]
        assert len(ids) == len(set(ids)) == page["count"] == 50
    assert api("get", "clips?limit=1001").status_code == 422


@pytest.mark.parametrize(
    "content",
    ['{"name": "a\\u0000"}', '{"name": "\\ud800"}', '{"name": NaN}', "[" * 10**5, "{"],
    ids=["null", "half a character", "NaN", "deep", "cut short"],
)
def test_json_that_cannot_be_stored_is_refused(api, content):
    response = api.client.post("/api/v1/projects", content, content_type="application/json")
    assert response.status_code == 400 and Project.objects.count() == 1


def test_an_outage_is_a_refusal_that_says_when_to_return(api, monkeypatch):
    def fail(*_):
        raise OperationalError("database is locked")

    monkeypatch.setattr(corpus, "find_clips", fail)
    response = api("get", "clips")
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert "Try again" in response.json()["detail"]


def test_an_import_can_stop_at_a_preview(project, api):
    form = {"table": upload("t.csv", b"clip,who,text\na,ana,hi\n"), "preview": "true"}
    path = f"imports/{api('post', 'imports', files=form).json()['id']}"
    run_jobs()
    api("patch", path, {"columns": {"worker": "who"}})
    run_jobs()
    assert api("get", path).json()["summary"]["sample"][0]["worker"] == "ana"
    assert api("get", "clips").json()["count"] == 0
    api("post", f"{path}/confirm")
    run_jobs()
    (clip,) = api("get", "clips").json()["items"]
    api("put", f"clips/{clip['id']}/correction", {"text": "Hi, Bo."})
    assert api("get", f"clips/{clip['id']}/consensus").json()["words"][1]["text"] == "bo"
    assert rows_of(body(api("get", "download?format=tsv")))[0]["readable"] == "Hi, Bo."
    assert body(api("get", "download?format=paragraphs")) == b"[a] Hi, Bo.\n"
    made = api("post", "exports", {"format": "docx"}).json()
    run_jobs()
    in_word = mammoth.extract_raw_text(BytesIO(body(api("get", f"exports/{made['id']}/file"))))
    assert in_word.value.split() == ["a", "Hi,", "Bo."]


def test_a_recording_is_cut_and_can_be_heard_and_deleted(api):
    path = f"recordings/{api('post', 'recordings', files={'file': upload('a.opus')}).json()['id']}"
    run_jobs()
    clips = api("get", "clips").json()["items"]
    assert api("get", path).json()["clip_count"] == len(clips) > 0
    assert api("get", f"clips/{clips[0]['id']}/audio")["Content-Type"] == "audio/mpeg"
    assert api("delete", path).status_code == 204
    assert api("get", "clips").json()["items"] == []


def test_an_experiment_gives_results_tables_and_a_model(project, api, monkeypatch):
    use_toy_engine(monkeypatch)
    spoken_clips(project)
    import_answers(project, [Answer(row["clip"], "ana", row["text"]) for row in SENTENCES], {}, "t")
    path = f"experiments/{api('post', 'experiments', {'systems': ['rover-global']}).json()['id']}"
    run_jobs()
    baseline, adapted = api("get", path).json()["results"]
    rows = rows_of(body(api("get", f"{path}/tables/results")), "excel")
    assert [row["system"] for row in rows] == [baseline["system"], "rover-global"]
    assert api("patch", f"models/{adapted['model_ids'][0]}", {"at_work": True}).json()["at_work"]


def test_an_event_is_made_started_and_ended(api, client):
    path = f"events/{api('post', 'events', {'name': 'Talk', 'sound': 'none'}).json()['id']}"
    old = api("get", f"{path}/links").json()
    new = api("post", f"{path}/links/revoke", {"audience": "viewer"}).json()
    assert new["type"] == old["type"] and client.get(old["watch"]).status_code == 404
    assert [api("post", f"{path}/{act}").json()["status"] for act in ("start", "end")] == [
        "live",
        "ended",
    ]
    assert body(api("get", f"{path}/captions")).startswith(b"WEBVTT")
