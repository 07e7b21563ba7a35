from itertools import pairwise

import pytest
from django.urls import reverse

from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.hits.recruiting.transcribers import set_profile, start_visit
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.hits.work.lobby import lobby
from testkit.site import counters, in_threads, launched, response, transcriber


def all_they_may(person, visit=None):
    """The places of the clips that they get, in the recording."""
    places = []
    while turn := assignments.claim(person, visit):
        places.append(round(turn.clip.start / 4.5))
        assignments.submit(turn, response())
    return places


def test_the_people_that_a_launch_names_finish_it_with_no_neighbours(
    project, new_visit, api, requester
):
    new_visit(20)
    project.public_links.create(name="Study", id_parameter="id")
    terms = {"assignments_per_hit": 2}
    needed = api("post", "batches/quote", terms).json()["people_needed"]
    assert 10 <= needed <= 12  # 40 answers, and a fifth of 20 clips for each
    assert api("post", "batches", terms).json()["scatter"] == "everyone"
    for number in range(needed):
        person = transcriber(project, f"typist{number}")
        promised, places = lobby(person, None).available, all_they_may(person)
        assert 0 < promised == len(places) <= 4
        assert all(later - earlier > 1 for earlier, later in pairwise(sorted(places)))
    assert set(counters()) == {(2, 0, 2)}


def test_the_launch_page_says_how_many_people_it_needs(project, new_visit, requester):
    new_visit(10)
    page = requester.get(reverse("new-batch", args=["talks"]))
    form = {one.name: one.value() for one in page.context["form"] if one.value() is not None}
    page = requester.post(reverse("new-batch", args=["talks"]), form | {"audience": "visitors"})
    assert "It needs about <strong>18 people</strong>" in page.text


def test_a_link_that_is_opened_later_is_scattered_and_the_team_is_not(project, new_visit, api):
    new_visit(10)
    batch = api("post", "batches").json()
    visit = start_visit(project.public_links.create(name="Study", id_parameter="id"), "stranger")
    set_profile(visit.transcriber, "en", False)
    assert all_they_may(transcriber(project, "ana")) == list(range(10))
    assert all_they_may(visit.transcriber, visit) == [0, 2]
    api("patch", f"batches/{batch['id']}", {"scatter": "everyone", "scatter_share": 30})
    assert all_they_may(transcriber(project, "bo")) == [0, 2, 4]


def test_what_was_skipped_or_fetched_ahead_counts_in_every_batch(project, new_visit):
    clips = new_visit(15).clips
    launched(project, clips[:5], scatter=Batch.Scatter.EVERYONE)
    launched(project, clips[5:], scatter=Batch.Scatter.EVERYONE)
    first = assignments.claim(ana := transcriber(project, "ana"))
    assert assignments.hold_next(first).clip == clips[2]
    assignments.release_unstarted(ana.assignments.all())
    assignments.skip(first)
    assert all_they_may(ana) == [4, 2]


def test_an_entry_test_is_scattered_too(project, new_visit):
    clips = new_visit(15).clips
    project.clips.filter(pk__in=[clip.pk for clip in clips[:6]]).update(gold="some words")
    launched(project, clips[6:], entry_test=True, scatter=Batch.Scatter.EVERYONE)
    assert all_they_may(transcriber(project, "ana")) == [0, 2, 4]


@pytest.mark.django_db(transaction=True)
def test_many_tabs_at_once_get_no_more_than_one(project, new_visit):
    launched(project, new_visit(10).clips, scatter=Batch.Scatter.EVERYONE)
    ana = transcriber(project, "ana")
    in_threads(lambda _: all_they_may(project.transcribers.get(pk=ana.pk)), range(4))
    assert sorted(ana.assignments.values_list("clip__start", flat=True)) == [0, 9]
