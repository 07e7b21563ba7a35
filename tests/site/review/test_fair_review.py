"""A decision is about the text that was shown, and people can see and add up their own pay."""

import re
from decimal import Decimal

import pytest
from django.test import Client

from crowdscribe.apps.accounts.membership import remove
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.erasure.recordings import delete_recording
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.recruiting.transcribers import set_profile, start_visit
from crowdscribe.apps.hits.work.assignments import amend, claim, submit
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.apps.review import decisions, queue
from crowdscribe.apps.review.pay.ledger import give_bonus
from testkit.site import answer, launched, response, run_jobs, text_clips, transcriber

REVIEW, EARNINGS = "/projects/talks/review/", "/projects/talks/earnings/"


@pytest.fixture
def ana(project):
    launched(project, text_clips(project, 4), each=1, min_approval_rate=0)
    return transcriber(project, "ana")


@pytest.mark.parametrize(("decision", "done"), [("approve", "approved"), ("reject", "rejected")])
def test_an_answer_amended_since_it_was_shown_is_not_decided(ana, requester, decision, done):
    changed, same = answer(ana), answer(ana)
    shown = dict(re.findall(r'name="(version-\d+)" value="(\w+)"', requester.get(REVIEW).text))
    amend(changed, response("something else"))
    sent = shown | {"answers": [changed.pk, same.pk], "decision": decision, "reason": "Why"}
    page = requester.post(REVIEW, sent, follow=True).text
    assert "This answer has changed since it was shown" in page and "Read it again" in page
    assert [one.status for one in Assignment.objects.order_by("pk")] == ["submitted", done]


def test_approving_the_unflagged_passes_over_one_that_is_then_amended(project, ana):
    given = answer(ana, "un deux trois quatre")
    run_jobs()
    Assignment.objects.update(flags="", work_seconds=9)
    job = queue.approve_unflagged(project, queue.answers_of(project), project.owner)
    assert job.arguments["assignment_ids"] == [given.pk]
    amend(Assignment.objects.get(), response("buy pills right here now"))
    execute(job.pk)
    assert not project.ledger.exists()


def test_an_emptied_correction_is_saved_only_when_asked(ana, requester):
    page = f"/projects/talks/correct/{answer(ana).clip_id}/"
    run_jobs()
    assert "Save it as empty" in requester.post(page, {"text": " "}).text
    assert not Consensus.objects.get().corrected
    requester.post(page, {"text": "", "empty": ""})
    assert Consensus.objects.values_list("corrected", "text").get() == (True, "")


def test_someone_who_was_removed_sees_their_pay_and_wins_an_appeal(project, ana, as_user):
    decisions.approve(answer(ana).pk)
    decisions.reject((refused := answer(ana)).pk, "A word is missing.")
    remove(project.memberships.get(user=ana.user), None)
    client = as_user(ana.user)
    page = client.post(f"{EARNINGS}{refused.pk}/appeal/", {"text": "It is not."}, follow=True).text
    assert "$0.05" in page and "no longer in this project" in page and "It is not." in page
    decisions.reverse(refused.pk, "You are right.")
    page = client.get(EARNINGS).text
    assert "Reply:</strong> You are right." in page and "Reason" not in page


def test_a_visitors_lines_add_up_after_a_deletion_and_an_id_opens_none(project, ana):
    link = project.public_links.create(name="Study", id_parameter="id")
    client, visits = Client(), [start_visit(link, "w1") for _ in range(2)]
    set_profile(person := visits[0].transcriber, "fr", False)
    for visit in visits:
        decisions.approve(submit(claim(person, visit), response("mes mots")).pk)
        client.get(visit.get_absolute_url())
    give_bonus(person, Decimal(1), "Thanks", "key", None)
    recording = project.recordings.create(name="talk")
    project.clips.filter(name="clip-0").update(recording=recording)
    delete_recording(recording, None)

    def sums(client):
        page = client.get(EARNINGS).text
        earned = re.search(r'"figure">\$([\d.]+)', page)[1]
        return earned, re.findall(r'(?:"number">|UTC · )\$([\d.]+)', page)

    assert sums(client) == ("1.10", ["1.00", "0.05", "0.05"])
    (stranger := Client()).get(start_visit(link, "w1").get_absolute_url())
    assert sums(stranger) == ("0.00", [])
    assert sums(client) == ("0.10", ["0.05", "0.05"])
