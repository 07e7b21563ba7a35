from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.hits.batches.lifecycle import extend
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.work.assignments import Response, amend, claim, submit
from crowdscribe.apps.review import decisions, queue
from crowdscribe.apps.review.decisions import (
    appeal,
    approve,
    approve_overdue,
    reject,
    uphold_rejection,
)
from crowdscribe.errors import InputError
from testkit.site import (
    SENTENCES,
    answer,
    counters,
    launched,
    response,
    run_jobs,
    run_out,
    spoken_clips,
    text_clips,
    transcriber,
)

QUEUE = "/projects/talks/review/"


def finished_hit(project, *texts):
    launched(project, text_clips(project, 1), each=len(texts))
    answers = [answer(transcriber(project, f"w{n}"), text) for n, text in enumerate(texts)]
    run_jobs()
    return answers


def consensus():
    run_jobs()
    return Consensus.objects.values_list("text", "used").first()


def test_a_rejected_answer_leaves_the_consensus_and_its_hit_reopens(project):
    good, *bad = finished_hit(project, "le chat dort", "le rat dort", "le rat dort")
    assert consensus() == ("le rat dort", 3)
    for given in bad:
        reject(given.pk, "It says chat.")
    assert consensus() == ("le chat dort", 1)
    assert counters() == [(3, 2, 1)]
    assert claim(bad[0].transcriber) is None
    reject(good.pk, "No.")
    assert consensus() is None


def test_an_amended_answer_is_fused_again(project):
    [given] = finished_hit(project, "le rat")
    amend(given, response("le chat"))
    assert consensus() == ("le chat", 1)


@pytest.mark.parametrize(("refilled", "after"), [(False, (1, 0, 1)), (True, (2, 0, 2))])
def test_a_reversal_pays_and_restores_the_answer_and_the_approval_rate(project, refilled, after):
    [given] = finished_hit(project, "le chat")
    reject(given.pk, "Wrong.")
    if refilled:
        answer(transcriber(project, "other"), "le chat")
    assert not approve(given.pk)  # from a page that was opened before the rejection
    assert decisions.reverse(given.pk)
    assert counters() == [after]
    assert consensus() == ("le chat", after[2])
    assert project.transcribers.get(name="w0").approval_rate == 1
    assert project.ledger.get().mills == 50


def test_an_approval_is_final_and_a_rejection_needs_a_reason(project):
    [given] = finished_hit(project, "le chat")
    with pytest.raises(InputError, match="reason"):
        reject(given.pk, " ")
    assert approve(given.pk)
    assert not approve(given.pk)
    assert not reject(given.pk, "Too late.")


def test_declining_a_late_answer_costs_no_approval_rate(project):
    launched(project, text_clips(project, 1), each=1)
    slow = claim(transcriber(project, "slow"))
    run_out(slow)
    answer(transcriber(project, "quick"))
    reject(submit(slow, response()).pk, "Not needed.")
    assert project.transcribers.get(name="slow").rejections == 0
    assert counters() == [(1, 0, 1)]


def test_only_an_overdue_answer_is_approved_by_itself_flagged_or_not(project):
    overdue, rejected, _ = finished_hit(project, "a b c", "le chat dort", "le chat dort")
    assert timedelta(hours=71) < overdue.approve_at - timezone.now() <= timedelta(hours=72)
    Assignment.objects.filter(pk__in=[overdue.pk, rejected.pk]).update(approve_at=timezone.now())
    reject(rejected.pk, "No.")
    approve_overdue()
    statuses = list(Assignment.objects.order_by("pk").values_list("status", flat=True))
    assert statuses == ["approved", "rejected", "submitted"]


def test_an_appeal_is_heard_once_and_its_reply_reaches_the_transcriber(project, as_user):
    [given] = finished_hit(project, "le chat")
    reject(given.pk, "Wrong.")
    client = as_user(given.transcriber.user)
    client.post(reverse("appeal", args=["talks", given.pk]), {"text": "It is right."})
    assert uphold_rejection(given.pk, "Listen <b>again</b>.")
    assert "Listen &lt;b&gt;again" in client.get(reverse("earnings", args=["talks"])).text
    given.refresh_from_db()
    with pytest.raises(InputError, match="already"):
        appeal(given, "Please.")


def test_each_sign_gets_its_flag_and_the_most_suspect_come_first(project, requester):
    launched(project, spoken_clips(project)[:1], each=6)
    said = SENTENCES[0]["text"]
    crowd = {
        "careful": (60, Response(said, listened=1)),
        "pasting": (60, Response(said, listened=1, pasted=True)),
        "hasty": (0, Response(said, listened=1)),
        "deaf": (60, Response(said, listened=0.1, pasted=True)),
        "spam": (60, Response("buy cheap watches now please", listened=1)),
        "no-script": (60, Response(said)),
    }
    for name, (seconds, given) in crowd.items():
        held = claim(transcriber(project, name))
        started = timezone.now() - timedelta(seconds=seconds)
        Assignment.objects.filter(pk=held.pk).update(claimed_at=started)
        submit(held, given)
    run_jobs()
    cases = requester.get(QUEUE).context["cases"]
    assert [(case.answer.transcriber.name, case.flags) for case in cases] == [
        ("spam", ["Far from the consensus", "Does not fit the audio"]),
        ("deaf", ["Not listened to", "Pasted"]),
        ("hasty", ["Faster than the clip"]),
        ("pasting", ["Pasted"]),
        ("careful", []),
        ("no-script", []),
    ]
    requester.post(QUEUE, {"unflagged": ""})
    run_jobs()
    assert set(project.ledger.values_list("transcriber__name", flat=True)) == {
        "careful",
        "no-script",
    }


def test_a_bulk_decision_cannot_reach_another_projects_answers(project, requester):
    [ours] = finished_hit(project, "le chat")
    other = type(project).objects.create(name="Other", slug="other")
    launched(other, text_clips(other, 1))
    theirs = answer(transcriber(other, "stranger"))
    requester.post(QUEUE, {"answers": [ours.pk, theirs.pk], "decision": "reject", "reason": "No."})
    statuses = list(Assignment.objects.order_by("pk").values_list("status", flat=True))
    assert statuses == ["rejected", "submitted"]


def test_an_answer_that_fusion_has_not_seen_is_never_taken_for_unflagged(project):
    [first] = finished_hit(project, "le chat dort ici")
    extend(first.batch, 4)
    junk = answer(transcriber(project, "junk"), "buy cheap watches now")
    answer(transcriber(project, "fine"), "le chat dort ici")
    assert "far" in Assignment.objects.get(pk=junk.pk).flags.split()
    Assignment.objects.update(flags="")
    assert list(queue.unflagged(Assignment.objects.all())) == [first]
