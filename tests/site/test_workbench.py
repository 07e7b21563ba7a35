import pytest
from django.urls import reverse

from crowdscribe.hits.assignments import claim
from crowdscribe.hits.models import Assignment
from tests.site.helpers import QUESTIONNAIRE, answer, launched, member, spoken_clips, transcriber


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
