import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal

import pytest
from django.urls import reverse

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.hits.batches.budget import committed
from crowdscribe.apps.hits.batches.lifecycle import State, extend, set_state, unlaunched
from crowdscribe.apps.hits.models import Assignment, WorkSettings
from crowdscribe.apps.hits.work.assignments import claim, expire_claims, hold_next, skip, submit
from crowdscribe.apps.review import decisions
from crowdscribe.apps.review.decisions import approve, reject
from crowdscribe.apps.review.pay.balances import balances
from crowdscribe.apps.review.pay.ledger import credit_time, give_bonus
from crowdscribe.apps.review.pay.payouts import make_payout, payout_file
from crowdscribe.errors import InputError
from testkit.site import (
    answer,
    body,
    counters,
    in_threads,
    launched,
    response,
    rows_of,
    run_jobs,
    run_out,
    text_clips,
    transcriber,
)


def listed(project, form="csv"):
    return {
        line.transcriber.name: line.cents for line in make_payout(project, form, None).lines.all()
    }


def test_a_fraction_of_a_cent_waits_and_no_work_is_listed_twice(project):
    launched(project, text_clips(project, 2), reward=Decimal("0.035"))
    worker = transcriber(project, "a")
    approve(answer(worker).pk)
    assert listed(project) == {"a": 3}
    with pytest.raises(InputError):
        listed(project)
    approve(answer(worker).pk)
    assert listed(project) == {"a": 4}
    assert balances(project)[worker.pk].owed == 0


def test_prolifics_file_has_its_people_alone_and_the_csv_the_rest(project, requester):
    theirs = project.transcribers.create(name="5f-2", marketplace="prolific", external_id="5f" * 12)
    for person in (theirs, project.transcribers.create(name="=cmd()")):
        give_bonus(person, Decimal("1.5"), "Thanks", "once", None)
        give_bonus(person, Decimal("1.5"), "Thanks", "once", None)
    assert "".join(payout_file(make_payout(project, "prolific", None))) == "5f" * 12 + ",1.50\n"
    address = reverse("download-payout", args=["talks", make_payout(project, "csv", None).pk])
    [row] = rows_of(body(requester.get(address)), "excel")
    assert (row["worker"], row["amount"]) == ("'=cmd()", "1.50")


def test_the_hourly_rate_counts_all_time_and_all_pay(project):
    launched(project, text_clips(project, 3), reward=Decimal(1))
    worker = transcriber(project, "a")
    approved, rejected, _ = [answer(worker) for _ in range(3)]
    approve(approved.pk)
    reject(rejected.pk, "No.")
    Assignment.objects.update(work_seconds=600)
    credit_time(worker, "event", 1800, Decimal(12), "Captions")
    assert balances(project)[worker.pk].hourly_rate == 1 + 1 + 6


def test_the_cap_refuses_whatever_could_pass_it(project):
    WorkSettings.objects.create(project=project, budget_cap=Decimal("0.35"))
    clips, worker = text_clips(project, 3), transcriber(project, "a")
    batch = launched(project, clips[:2])
    for spend in (
        lambda: launched(project, clips[2:]),
        lambda: extend(batch, 4),
        lambda: give_bonus(worker, Decimal("0.06"), "Thanks", "key", None),
    ):
        with pytest.raises(InputError, match=r"cap of \$0.35"):
            spend()
    assert counters() == [(3, 3, 0)] * 2
    answer(worker)
    set_state(batch, State.CLOSED)
    assert committed(project) == Decimal("0.05")
    assert list(unlaunched(project)) == clips[1:]


@pytest.mark.parametrize("state", [State.PAUSED, State.CLOSED])
def test_whoever_is_at_work_when_a_batch_stops_finishes_and_is_paid(project, state):
    batch = launched(project, text_clips(project, 2))
    worker = transcriber(project, "a")
    held = claim(worker)
    set_state(batch, state)
    approve(submit(held, response()).pk)
    assert claim(worker) is None
    assert project.ledger.get().amount == Decimal("0.05")
    run_jobs()
    assert Consensus.objects.exists() == (state == State.CLOSED)


def test_a_paused_batch_resumes_and_a_finished_one_extends(project):
    batch = launched(project, text_clips(project, 1), each=1)
    set_state(batch, State.PAUSED)
    set_state(batch, State.OPEN)
    answer(transcriber(project, "a"))
    for _ in range(2):  # As from a double click.
        extend(batch, 3)
    with pytest.raises(InputError, match="from 3 to"):
        extend(batch, 2)
    assert counters() == [(3, 2, 1)]
    assert committed(project) == Decimal("0.15")
    set_state(batch, State.CLOSED)
    with pytest.raises(InputError, match="closed"):
        set_state(batch, State.OPEN)


@pytest.mark.parametrize("seed", range(3))
def test_the_books_balance_after_any_run_of_events(project, seed):
    chance, reward = random.Random(seed), Decimal("0.017")
    batch = launched(project, text_clips(project, 12), each=2, reward=reward, min_approval_rate=0)
    workers = [transcriber(project, f"w{n}") for n in range(5)]
    events = [
        *[lambda turn: submit(turn, response())] * 4,
        hold_next,
        skip,
        lambda turn: (run_out(turn), expire_claims()),
        lambda turn: approve(turn.pk),
        lambda turn: reject(turn.pk, "No."),
        lambda turn: decisions.reverse(turn.pk),
        lambda _: make_payout(project, "csv", None),
    ]
    for step in range(150):
        claim(chance.choice(workers))
        if step == 110:
            set_state(batch, State.CLOSED)
        with suppress(InputError):
            chance.choice(events)(chance.choice(Assignment.objects.order_by("pk")))
    counters()
    statuses = Counter(Assignment.objects.values_list("transcriber", "status"))
    for worker in project.transcribers.all():
        balance = balances(project)[worker.pk]
        assert balance.earned == reward * statuses[worker.pk, "approved"] >= balance.paid
        assert worker.rejections == statuses[worker.pk, "rejected"]
    counted = Assignment.objects.filter(status__in=["claimed", "submitted", "approved"])
    assert committed(project) == reward * counted.count()
    assert project.ledger.exists()


@pytest.mark.django_db(transaction=True)
def test_two_requesters_at_once_pay_each_answer_once(project):
    launched(project, text_clips(project, 6))
    worker = transcriber(project, "a")
    pks = [answer(worker).pk for _ in range(6)]

    def approve_and_pay(order):
        for pk in order:
            approve(pk)
            with suppress(InputError):
                make_payout(project, "csv", None)

    in_threads(approve_and_pay, [pks, pks[::-1], pks])
    balance = balances(project)[worker.pk]
    assert balance.earned == balance.paid == Decimal("0.30")
