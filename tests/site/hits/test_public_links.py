import pytest
from django.test import Client
from django.urls import reverse

from crowdscribe.apps.hits.models import Assignment, Visit
from crowdscribe.apps.review.decisions import set_blocked
from testkit.site import answer, launched, text_clips, transcriber

WORK, EARNINGS = "/projects/talks/work/", "/projects/talks/earnings/"
PID = "5f00aa11bb22cc33dd44ee55"


@pytest.fixture
def link(project):
    launched(project, text_clips(project, 4), questions=[])
    return project.public_links.create(
        marketplace="prolific",
        id_parameter="PROLIFIC_PID",
        clips_per_visit=2,
        consent="May we?",
        completion_code="C0DE",
    )


def arrive(link, external_id=PID):
    client = Client()
    client.post(link.get_absolute_url(), {"external_id": external_id, "agreed": "on"})
    return client


def next_clip(client):
    return client.post(WORK, {"native_language": "fr", "experienced": "no"}).url


def test_nothing_starts_without_consent(link, client):
    assert f'value="{PID}"' in client.get(link.get_absolute_url(), {"PROLIFIC_PID": PID}).text
    assert "only if you agree" in client.post(link.get_absolute_url(), {"external_id": PID}).text
    assert not Visit.objects.exists()
    assert client.get(WORK).url.startswith(reverse("sign-in"))


@pytest.mark.parametrize("external_id", ["", "=1+1", "a,9.99", "a\nb", "{{%PROLIFIC_PID%}}"])
def test_an_id_that_could_spoil_a_payout_file_is_refused(link, external_id):
    arrive(link, external_id)
    assert not Visit.objects.exists()


def test_the_code_comes_only_after_the_visits_clips(link):
    client = arrive(link)
    page = next_clip(client)
    for _ in range(2):
        assert "C0DE" not in client.get(WORK).text
        client.post(page + "next/")
        page = client.post(page, {"text": "mots"}).url
    assert page == WORK
    assert "C0DE" in client.get(WORK).text
    assert Assignment.objects.count() == 2


def test_an_id_opens_no_earlier_work_and_gets_no_clip_twice(link):
    first = arrive(link)
    page = next_clip(first)
    held = first.post(page, {"text": "my own words"}).url
    impostor = arrive(link)
    assert "my own words" not in impostor.get(EARNINGS).text
    for address in (page, page + "audio/", held):
        assert impostor.get(address).status_code == 404
    next_clip(impostor)
    assert Assignment.objects.values("clip").distinct().count() == 3
    assert link.project.transcribers.count() == 1


def test_an_id_never_becomes_a_members_record(link):
    member = transcriber(link.project, PID)
    answer(member)
    arrive(link)
    assert Visit.objects.get().transcriber != member


def test_a_visitors_own_link_opens_their_visit_on_another_device(link, client):
    first = arrive(link)
    first.post(next_clip(first), {"text": "my own words"})
    client.get(Visit.objects.get().get_absolute_url())
    assert "my own words" in client.get(EARNINGS).text


def test_a_block_follows_the_id(link):
    next_clip(arrive(link))
    set_blocked(link.project.transcribers.get(), True, None)
    again = arrive(link)
    assert next_clip(again) == WORK
    assert "C0DE" not in again.get(WORK).text


def test_a_closed_link_lets_in_nobody_new_and_puts_nobody_out(link, requester, client):
    working = arrive(link)
    requester.post(reverse("switch-link", args=["talks", link.pk]))
    assert client.get(link.get_absolute_url()).status_code == 404
    assert next_clip(working) != WORK


def test_with_no_code_the_last_answer_leads_back_to_the_marketplace(link):
    link.completion_code, link.completion_url = "", "https://example.org/done"
    link.save()
    client = arrive(link)
    second = client.post(next_clip(client), {"text": "mots"}).url
    assert client.post(second, {"text": "mots"}).url == "https://example.org/done"


def test_failing_the_entry_test_gives_the_screen_out_code_and_no_other(link):
    link.project.clips.create(name="gold", language="fr", audio="gold.flac", gold="un deux trois")
    link.project.batches.update(entry_test=True)
    link.project.public_links.update(screen_out_code="S0RRY")
    client = arrive(link)
    page = client.post(next_clip(client), {"text": "asdf"}, follow=True).text
    assert ("S0RRY" in page, "C0DE" in page) == (True, False)
