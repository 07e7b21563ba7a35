import random
import re

import pytest
from django.urls import reverse

from crowdscribe.apps.hits.batches.lifecycle import (
    State,
    checks_among,
    set_state,
    settle_reports,
    unlaunched,
)
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.work import offers
from crowdscribe.apps.hits.work.assignments import claim, expire_claims, submit
from crowdscribe.apps.review.decisions import reject, set_blocked
from testkit.site import (
    answer,
    counters,
    launched,
    response,
    run_out,
    text_clips,
    transcriber,
)

GOLD = "un deux trois quatre cinq"


def with_gold(project, work, gold, **terms):
    clips = text_clips(project, work + gold)
    project.clips.filter(pk__in=[clip.pk for clip in clips[work:]]).update(gold=GOLD)
    return launched(project, clips[:work], **terms)


@pytest.mark.parametrize(("good", "bad", "may_work"), [(0, 2, True), (0, 3, False), (17, 3, True)])
def test_the_approval_rate_forgives_a_newcomer_but_not_for_ever(project, good, bad, may_work):
    launched(project, text_clips(project, 25))
    worker = transcriber(project, "a")
    for given in [answer(worker) for _ in range(good + bad)][:bad]:
        reject(given.pk, "Wrong.")
    assert bool(claim(worker)) == may_work


def test_a_batch_for_native_speakers_tells_the_others_so(project, as_user):
    launched(project, text_clips(project, 1), native_language="fr")
    worker = transcriber(project, "a")
    assert claim(worker) is None
    page = as_user(worker.user).get(reverse("work", args=["talks"]))
    assert "native speakers of French" in page.text
    worker.native_language = "fr"
    assert claim(worker)


def test_a_blocked_person_finishes_their_clip_and_gets_no_other(project):
    launched(project, text_clips(project, 2))
    worker = transcriber(project, "a")
    held = claim(worker)
    set_blocked(worker, True, None)
    assert submit(held, response()).status == "submitted"
    assert claim(worker) is None


@pytest.mark.parametrize(("typed", "passes"), [("un deux trois quatre", True), ("un deux", False)])
def test_the_entry_test_comes_first_and_is_marked_against_gold(project, typed, passes):
    with_gold(project, work=1, gold=3, entry_test=True)
    worker = transcriber(project, "a")
    assert [answer(worker, typed).status for _ in range(3)] == ["tested"] * 3
    assert counters() == [(3, 3, 0)]
    assert bool(claim(worker)) == passes


def test_hidden_gold_comes_at_its_rate_and_never_past_its_budget(project, monkeypatch):
    monkeypatch.setattr(offers.secrets, "randbelow", random.Random(1).randrange)
    with_gold(project, work=80, gold=60, each=1, gold_rate=25, check_budget=checks_among(80, 25))
    worker = transcriber(project, "a")
    while held := claim(worker):
        submit(held, response("six sept huit"))
    checks = Assignment.objects.filter(purpose="check")
    assert 15 <= checks.count() <= 27
    assert set(checks.values_list("flags", flat=True)) == {"gold fast"}
    assert counters() == [(1, 0, 1)] * 80


def test_a_page_does_not_show_that_its_clip_is_gold(project, as_user, monkeypatch):
    with_gold(project, work=2, gold=1, gold_rate=50, check_budget=1)
    monkeypatch.setattr(offers.secrets, "randbelow", lambda _: 0)
    worker = transcriber(project, "a")
    client, pages = as_user(worker.user), {}
    for _ in range(2):
        held = claim(worker)
        page = client.get(reverse("answer", args=["talks", held.pk])).text
        pages[held.purpose] = re.sub(r'\w{64}|/\d+/|v=\w+|data-seconds="\d+', "", page)
        submit(held, response())
    assert pages["check"] == pages["work"]


def test_no_later_launch_takes_the_gold_that_a_batch_tests_with(project):
    batch = with_gold(project, work=1, gold=3, entry_test=True)
    assert not unlaunched(project).exists()
    set_state(batch, State.CLOSED)
    assert unlaunched(project).count() == 4


def test_nobody_passes_an_entry_test_that_has_lost_its_gold(project):
    with_gold(project, work=1, gold=3, entry_test=True)
    project.clips.update(gold=None)
    assert claim(transcriber(project, "a")) is None
    assert project.transcribers.get().passed_entry_test is None


def test_a_withdrawn_gold_clip_is_given_to_nobody(project):
    with_gold(project, work=1, gold=4, entry_test=True)
    withdrawn = claim(transcriber(project, "a")).clip
    settle_reports(withdrawn, withdraw=True)
    worker = transcriber(project, "b")
    assert withdrawn not in [answer(worker, GOLD).clip for _ in range(4)]


def test_a_blocked_persons_expired_claim_takes_no_place(project):
    launched(project, text_clips(project, 1))
    held = claim(transcriber(project, "a"))
    run_out(held)
    expire_claims()
    set_blocked(held.transcriber, True, None)
    assert submit(held, response()).status == "surplus"
