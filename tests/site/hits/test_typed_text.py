"""What is typed is stored, or comes back with the reason."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from crowdscribe.apps.erasure.recordings import delete_recording
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.hits.work.assignments import claim, expire_claims, hold_next, skip, submit
from crowdscribe.apps.review.decisions import approve, reject
from testkit.site import in_threads, launched, response, text_clips, transcriber

WORK = "/projects/talks/work/"
PAID = "This clip was withdrawn, and you are paid."


@pytest.fixture
def held(project):
    launched(project, text_clips(project, 2), questions=[])
    project.clips.update(recording=project.recordings.create(name="talk", seconds=4))
    return claim(transcriber(project, "ana"))


@pytest.fixture
def browser(held, as_user):
    return as_user(held.transcriber.user)


@pytest.fixture
def page(held):
    return f"{WORK}{held.pk}/"


def stored(held):
    return Assignment.objects.get(pk=held.pk)


def let_expire(held):
    earlier = timedelta(minutes=11)
    Assignment.objects.filter(pk=held.pk).update(
        claimed_at=F("claimed_at") - earlier, expires_at=F("expires_at") - earlier
    )
    expire_claims()


def test_an_older_draft_loses_and_is_told_the_newer(held, browser, page):
    browser.post(page + "draft/", {"text": "newer", "noise": "no", "edited_at": 20})
    late = {"text": "older", "noise": "yes", "difficulty": "2", "listened": "0.9", "edited_at": 10}
    assert browser.post(page + "draft/", late).json()["text"] == "newer"
    assert stored(held).draft == late | {"text": "newer", "noise": "no", "edited_at": 20}


def test_listening_and_answering_a_question_leave_the_text_alone(held, browser, page):
    browser.post(page + "draft/", {"text": "typed", "listened": "0.80", "edited_at": 20})
    browser.post(page + "draft/", {"noise": "yes", "listened": "0.10", "edited_at": 99})
    assert stored(held).draft == {
        "text": "typed",
        "noise": "yes",
        "listened": "0.80",
        "edited_at": 20,
    }
    browser.post(page + "draft/", {"text": "", "edited_at": 21})
    assert stored(held).draft["text"] == ""


def test_of_two_texts_at_once_one_is_stored_and_one_comes_back(
    transactional_db, held, page, as_user
):
    tabs = {text: as_user(held.transcriber.user) for text in ("one text", "another")}
    replies = in_threads(lambda text: (text, tabs[text].post(page, {"text": text})), list(tabs))
    (lost, refusal), (kept, taken) = sorted(replies, key=lambda pair: pair[1].status_code)
    assert (refusal.status_code, taken.status_code, stored(held).text) == (200, 302, kept)
    assert f"{lost}</textarea>" in refusal.text
    assert "already sent a different answer" in refusal.text


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda one: submit(one, response("first")), "already sent a different"),
        (lambda one: approve(submit(one, response("first")).pk), "has been reviewed"),
        (lambda one: reject(submit(one, response("first")).pk, "No."), "has been reviewed"),
        (skip, "You skipped"),
    ],
)
def test_a_text_that_loses_a_race_comes_back(held, browser, page, monkeypatch, meanwhile, reason):
    def overtaken(*arguments):
        meanwhile(stored(held))
        return submit(*arguments)

    monkeypatch.setattr(assignments, "submit", overtaken)
    reply = browser.post(page, {"text": "second"}, headers={"Accept": "application/json"})
    assert "second</textarea>" in reply.text
    assert reason in reply.text


def test_a_change_that_comes_after_the_review_is_handed_back(held, browser, page):
    approve(submit(held, response("first")).pk)
    assert "second</textarea>" in browser.post(page, {"text": "second", "amend": ""}).text


def test_a_correction_replaces_only_what_the_same_page_sent(held, browser, page):
    browser.post(page, {"text": "frist"})
    assert browser.post(page, {"text": "other", "replaces": "something else"}).status_code == 200
    assert browser.post(page, {"text": "first", "replaces": "frist"}).status_code == 302
    assert stored(held).text == "first"


def test_an_old_tab_can_answer_a_clip_that_is_now_held_as_the_next(held, browser, page):
    let_expire(held)
    assert hold_next(claim(held.transcriber)).pk == held.pk
    browser.post(page, {"text": "from the old tab"})
    assert (stored(held).text, stored(held).flags) == ("from the old tab", "")


@pytest.mark.parametrize(("typed_for", "credited"), [(None, 2), (90, 90)])
def test_a_clip_that_is_claimed_again_keeps_its_work_time(held, browser, page, typed_for, credited):
    if typed_for:
        at = round(1000 * (held.claimed_at.timestamp() - 11 * 60 + typed_for))
        browser.post(page + "draft/", {"text": "nearly all", "edited_at": at})
    let_expire(held)
    submit(claim(held.transcriber), response())
    again = submit(claim(held.transcriber), response())
    own = (again.submitted_at - again.claimed_at).total_seconds()
    assert again.pk == held.pk
    assert stored(held).work_seconds == pytest.approx(credited + own, abs=0.01)
    assert "fast" not in stored(held).flags


def test_every_address_of_a_deleted_clip_says_that_it_is_paid(
    project, held, browser, page, as_user
):
    following = hold_next(held)
    delete_recording(project.recordings.get(), None)
    for reply in (
        browser.get(page),
        browser.post(page, {"text": "a"}),
        browser.post(page + "skip/"),
    ):
        assert (reply.status_code, PAID in reply.text) == (200, True)
    for part in ("draft/", "next/", "audio/", "waveform/"):
        reply = browser.post(page + part)
        assert (reply.status_code, reply.json()) == (410, {"withdrawn": PAID})
    assert project.ledger.get().mills == 50
    assert "This clip was withdrawn.<" in browser.get(f"{WORK}{following.pk}/").text
    assert as_user(transcriber(project, "bo").user).get(page).status_code == 404


def test_a_clip_that_is_deleted_during_the_submit_says_so(project, browser, page, monkeypatch):
    def overtaken(*arguments):
        delete_recording(project.recordings.get(), None)
        return submit(*arguments)

    monkeypatch.setattr(assignments, "submit", overtaken)
    assert PAID in browser.post(page, {"text": "words"}).text


def test_someone_removed_while_typing_is_told_and_led_to_their_pay(project, held, browser, page):
    project.memberships.filter(user=held.transcriber.user).delete()
    reply = browser.post(page, {"text": "my words"})
    assert "no longer in this project" in reply.text
    assert "my words</textarea>" in reply.text
    assert stored(held).status == "claimed"
    assert browser.get(page + "audio/").status_code == 404
    assert browser.post(WORK).url == reverse("earnings", args=["talks"])
