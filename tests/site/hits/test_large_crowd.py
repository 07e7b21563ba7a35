"""What each answer costs, and what a transcriber meets when the site is busy."""

import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from crowdscribe.apps.hits.models import Assignment, Batch
from crowdscribe.apps.hits.work.busy import BUSY
from testkit.site import QUESTIONNAIRE, launched, member, spoken_clips

WORK = "/projects/talks/work/"
ANSWER = QUESTIONNAIRE | {"text": "some words", "listened": 1}
WHILE_BUSY = {"asgi.scope": {BUSY: True}}


@pytest.fixture(params=["member", "visitor"])
def who(request):
    return request.param


@pytest.fixture
def person(project, as_user, who):
    """The client of someone who is at their first clip, and that clip's page."""
    clips = spoken_clips(project)
    for clip in clips:
        clip.recording = project.recordings.create(name=clip.name, cutting="pauses", seconds=20)
        clip.save()
    launched(project, clips, scatter=Batch.Scatter.EVERYONE)
    if who == "member":
        client = as_user(member(project, "ana"))
    else:
        link = project.public_links.create(
            id_parameter="id", clips_per_visit=3, completion_code="C"
        )
        client = Client()
        client.post(link.get_absolute_url(), {"external_id": "ana", "agreed": "on"})
    return client, client.post(WORK, {"native_language": "en", "experienced": "no"}).url


def queries_of(request, *arguments):
    with CaptureQueriesContext(connection) as captured:
        assert request(*arguments).status_code < 400
    return [query["sql"] for query in captured if "SAVEPOINT" not in query["sql"]]


def sound_of(client, page):
    return re.search(r'<audio [^>]*src="([^"]+)"', client.get(page).text)[1]


def test_each_request_for_a_clip_makes_few_queries(person, who):
    client, page = person
    requests = {
        "form": (client.get, page),
        "next": (client.post, f"{page}next/"),
        "sound": (client.get, f"{page}audio/"),
        "save": (client.post, f"{page}draft/", {"edited_at": 1, "text": "some"}),
        "submit": (client.post, page, ANSWER),
    }
    counts = {name: len(queries_of(*request)) for name, request in requests.items()}
    assert list(counts.values()) == {"member": [6, 13, 5, 7, 13], "visitor": [6, 13, 4, 6, 12]}[who]


@pytest.mark.one_database  # SQLite, which has no statistics to plan by
def test_a_claim_reads_neither_the_filled_hits_nor_other_peoples_work(person):
    client, page = person
    reads = [sql for sql in queries_of(client.post, f"{page}next/") if sql.startswith("SELECT")]
    with connection.cursor() as cursor:
        steps = [row[-1] for sql in reads for row in cursor.execute(f"EXPLAIN QUERY PLAN {sql}")]
    assert sum("INDEX open_hits" in step for step in steps) == 2
    assert not [step for step in steps if re.search("^SCAN|_batch_id_", step)]


def test_the_sound_that_is_fetched_ahead_is_kept_only_under_its_current_address(project, person):
    client, page = person
    ahead = client.post(f"{page}next/").json()
    following = client.post(page, ANSWER).url
    assert sound_of(client, following) == ahead["audio"]
    assert client.get(f"{following}waveform/").json() == ahead["waveform"]
    assert "max-age" in client.get(ahead["audio"])["Cache-Control"]

    first, second, _ = project.clips.order_by("pk")
    project.clips.filter(pk=second.pk).update(audio=first.audio)  # as a tone changes it
    assert sound_of(client, following) != ahead["audio"]
    assert "no-cache" in client.get(ahead["audio"])["Cache-Control"]
    project.clips.update(audio=second.audio, awaits_hiding=True)
    assert sound_of(client, following) == f"{following}audio/"


def test_a_busy_site_takes_answers_and_starts_held_clips_but_gives_no_new_one(person):
    client, page = person
    client.post(f"{page}next/")
    held = client.post(page, ANSWER, **WHILE_BUSY).url
    assert client.post(f"{held}next/", **WHILE_BUSY).json() == {}
    waiting = client.post(held, ANSWER, **WHILE_BUSY).url
    assert client.post(WORK, **WHILE_BUSY).url == waiting
    assert "Many people are working" in client.get(waiting).text
    assert list(Assignment.objects.values_list("status", flat=True)) == ["submitted"] * 2
    last = client.post(WORK, headers={"Accept": "application/json"}).json()["next"]
    assert "What is said?" in client.get(last).text


@pytest.mark.parametrize("who", ["visitor"])
def test_a_visit_that_is_over_does_not_wait(person):
    client, page = person
    for _ in range(2):
        page = client.post(page, ANSWER).url
    assert client.post(page, ANSWER, **WHILE_BUSY).url == WORK


@pytest.mark.parametrize("who", ["member"])
def test_the_cached_parts_of_the_page_follow_the_person_and_the_project(project, person):
    def checked():
        return re.findall(r'name="(\w+)" value="(\w+)"[^>]*checked', client.get(page).text)

    client, page = person
    assert checked() == []
    client.post(f"{page}draft/", {"edited_at": 1, "difficulty": 2, "listened": 0.5})
    assert checked() == [("difficulty", "2")]
    assert 'name="listened" value="0.5"' in client.get(page).text
    assert "Choose one." in client.post(page, {"text": "words", "difficulty": 2}).text
    project.other_languages = ["fr"]
    project.save()
    assert 'value="fr"' in client.get(page).text
    spanish = client.get(page, headers={"Accept-Language": "es"}).text
    assert not any(one in spanish for one in ["How hard", "Loop", "Draft saved", "What is wrong"])
