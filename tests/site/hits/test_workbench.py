import json
from io import BytesIO

import numpy as np
import pytest
from django.urls import reverse

from crowdscribe.apps.corpus.excerpt import Excerpt
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.work.assignments import claim
from crowdscribe.apps.review.decisions import approve
from crowdscribe.audio.files import read_samples
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from testkit.site import (
    QUESTIONNAIRE,
    RECORDING,
    answer,
    launched,
    member,
    spoken_clips,
    transcriber,
)


@pytest.fixture
def held(project):
    launched(project, spoken_clips(project))
    answer(transcriber(project, "first"), "a secret first answer")
    return claim(transcriber(project, "second"))


def page_of(held):
    return reverse("answer", args=["talks", held.pk])


def test_the_two_questions_come_once_before_the_first_clip(project, as_user):
    launched(project, spoken_clips(project))
    client, work = as_user(member(project, "new")), reverse("work", args=["talks"])
    assert "native language" in client.post(work, {"experienced": "no"}).text
    assert not Assignment.objects.exists()
    page = client.post(work, {"native_language": "other", "experienced": "yes"}, follow=True)
    assert "What is said?" in page.text
    assert project.transcribers.values_list("native_language", "experienced").get() == (
        "other",
        True,
    )
    assert "native language" not in client.get(work).text


@pytest.mark.parametrize("left_out", QUESTIONNAIRE)
def test_an_incomplete_form_comes_back_with_its_text(held, as_user, left_out):
    form = {**QUESTIONNAIRE, "text": "<b>my words</b>", left_out: ""}
    page = as_user(held.transcriber.user).post(page_of(held), form)
    assert "&lt;b&gt;my words&lt;/b&gt;</textarea>" in page.text
    assert page.text.count("Choose one.") == 1
    assert Assignment.objects.get(pk=held.pk).status == "claimed"


def test_submitting_stores_the_questionnaire_and_opens_the_next_clip(held, as_user):
    form = {**QUESTIONNAIRE, "text": "words", "noise": "yes", "difficulty": "2"}
    page = as_user(held.transcriber.user).post(page_of(held), form)
    held.refresh_from_db()
    assert (held.text, held.noise, held.difficulty, held.confidence) == ("words", True, 2, 3)
    assert page.url == page_of(held.transcriber.assignments.get(status="claimed"))


def test_a_transcriber_sees_neither_the_answer_nor_the_audio_of_another(held, as_user):
    client = as_user(held.transcriber.user)
    assert "secret" not in client.get(page_of(held)).text
    theirs = Assignment.objects.get(transcriber__name="first")
    assert client.get(page_of(theirs)).status_code == 404
    assert client.get(page_of(theirs) + "audio/").status_code == 404


def test_a_requester_cannot_read_the_answers_to_a_clip_they_are_typing(project, held, requester):
    clip_page = reverse("clip", args=["talks", held.clip_id])
    assert "secret" in requester.get(clip_page).text
    requester.post(reverse("work", args=["talks"]), {"native_language": "en", "experienced": "no"})
    assert "secret" not in requester.get(clip_page).text


@pytest.mark.parametrize(
    ("header", "part"),
    [
        ("0-9", slice(10)),
        ("100-", slice(100, None)),
        ("-5", slice(-5, None)),
        ("5-9999999", slice(5, None)),
    ],
)
def test_audio_answers_a_range_with_those_bytes(held, as_user, header, part):
    client, url = as_user(held.transcriber.user), page_of(held) + "audio/"
    whole = client.get(url).content
    ranged = client.get(url, headers={"Range": f"bytes={header}"})
    assert (ranged.status_code, ranged.content) == (206, whole[part])
    assert ranged["Content-Range"].endswith(f"/{len(whole)}")
    assert client.get(url, headers={"Range": f"bytes={len(whole)}-"}).status_code == 416


def test_a_question_that_the_batch_turns_off_is_neither_shown_nor_stored(held, as_user):
    held.transcriber.project.batches.update(questions=["confidence"])
    client = as_user(held.transcriber.user)
    assert "background noise" not in client.get(page_of(held)).text
    client.post(page_of(held), {"text": "words", "confidence": "2", "noise": "yes"})
    held.refresh_from_db()
    assert (held.status, held.noise, held.confidence, held.language) == ("submitted", None, 2, "")


def test_a_draft_that_arrives_after_the_answer_changes_nothing(held, as_user):
    client, draft = as_user(held.transcriber.user), {"text": "half a", "edited_at": 5}
    assert client.post(page_of(held) + "draft/", draft).status_code == 204
    assert "half a</textarea>" in client.get(page_of(held)).text
    client.post(page_of(held), {**QUESTIONNAIRE, "text": "the whole"})
    client.post(page_of(held) + "draft/", draft)
    assert "the whole</textarea>" in client.get(page_of(held)).text


def test_an_answer_can_be_amended_until_it_is_reviewed(held, as_user):
    client = as_user(held.transcriber.user)

    def text_after(**fields):
        client.post(page_of(held), QUESTIONNAIRE | fields)
        return Assignment.objects.get(pk=held.pk).text

    assert text_after(text="first") == "first"
    assert text_after(text="sent twice") == "first"
    assert text_after(text="second", amend="") == "second"
    approve(held.pk)
    assert text_after(text="third", amend="") == "second"


def test_a_reported_clip_can_be_withdrawn(project, held, as_user, requester):
    report = {"report": "", "problem": "private", "note": "<i>a phone number</i>"}
    as_user(held.transcriber.user).post(page_of(held) + "skip/", report)
    reports = reverse("reports", args=["talks"])
    assert "&lt;i&gt;a phone number" in requester.get(reports).text
    requester.post(f"{reports}{held.clip_id}/", {"withdraw": ""})
    assert "No open reports" in requester.get(reports).text
    assert claim(transcriber(project, "third")).clip != held.clip


def test_a_clip_is_heard_with_its_neighbours_in_their_places(project):
    _, middle, last = spoken_clips(project)
    recording = project.recordings.create(name="talk", cutting="pauses", seconds=last.end)
    project.clips.update(recording=recording)
    excerpt = Excerpt.of(project.clips.get(pk=middle.pk))
    shape = json.loads(excerpt.waveform())
    assert (shape["start"], shape["seconds"] - shape["end"]) == pytest.approx((1.5, 1.5))
    heard = read_samples(BytesIO(excerpt.playback()), "excerpt")
    truth = read_samples(RECORDING)[round((middle.start - 1.5) * 16_000) :][: len(heard)]
    for part in (slice(24_000), slice(24_000, -24_000), slice(-24_000, None)):
        assert np.corrcoef(heard[part], truth[part])[0, 1] > 0.9


def test_a_second_tabs_other_text_is_offered_as_a_change(held, as_user):
    client = as_user(held.transcriber.user)
    client.post(page_of(held), QUESTIONNAIRE | {"text": "first"})
    page = client.post(page_of(held), QUESTIONNAIRE | {"text": "other words"}).text
    assert "other words</textarea>" in page
    assert 'name="amend"' in page


def test_a_skipped_clips_page_leads_on_and_its_sound_is_closed(held, as_user):
    client = as_user(held.transcriber.user)
    assert client.post(page_of(held) + "skip/").url == client.post(page_of(held) + "skip/").url
    assert client.get(page_of(held)).url == reverse("work", args=["talks"])
    assert client.get(page_of(held) + "audio/").status_code == 404


def test_an_import_never_adds_to_the_record_of_a_namesake_at_work(project, held):
    with pytest.raises(InputError, match="someone who works"):
        import_answers(project, [Answer("elsewhere", "first", "words")], {}, "old.csv")
