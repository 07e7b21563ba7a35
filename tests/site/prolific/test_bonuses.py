import multiprocessing
import os
import signal
from decimal import Decimal

import pytest
from django.db import connection
from django.urls import reverse

from crowdscribe.apps.erasure.transcribers import obstacle
from crowdscribe.apps.hits.batches.budget import committed
from crowdscribe.apps.hits.recruiting.transcribers import start_visit
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.apps.jobs.sweeper import sweep_this_machine
from crowdscribe.apps.review import decisions
from crowdscribe.apps.review.pay import bonuses
from crowdscribe.apps.review.pay.ledger import give_bonus
from crowdscribe.apps.review.pay.payouts import make_payout, payout_file
from crowdscribe.apps.review.tasks import pay_bonuses
from crowdscribe.apps.spending.gains import paid_to_prolific
from crowdscribe.errors import InputError
from testkit.prolific_stand_in import new_id
from testkit.site import in_threads
from tests.site.prolific.steps import finished_visit, look

PAY, PAGE = "POST bulk-bonus-payments/ID/pay/", "/projects/talks/pay/"


@pytest.fixture
def owed(study, prolific):
    """In cents, by participant."""
    visits = [finished_visit(prolific, study) for _ in range(2)]
    for _, answer in visits:
        decisions.approve(answer.pk)
    give_bonus(visits[0][1].transcriber, Decimal(30), "Thanks", "a", None)
    return {visits[0][0]["participant"]: 3005, visits[1][0]["participant"]: 5}


@pytest.fixture
def payment(project, study, owed):
    [payment] = bonuses.prepare(make_payout(project, "prolific", None), study.remote_id)
    return look(payment)


def confirmed(payment, **word):
    bonuses.confirm(payment := payment.row.get(), payment.total_cents, None, **word)
    return payment


def test_the_ledger_is_paid_once_at_the_price_shown(
    project, study, owed, prolific, requester, monkeypatch
):
    monkeypatch.setattr(bonuses, "MOST_BONUSES", 2)
    stranger = start_visit(study.link, new_id(), study.remote_id).transcriber
    give_bonus(stranger, Decimal(1), "Thanks", "a", None)
    assert '<option value="prolific" selected>' in requester.get(PAGE).text
    payout = make_payout(project, "prolific", None)
    for _ in range(2):
        requester.post(f"{PAGE}{payout.pk}/prolific/", {"study": study.remote_id})
    payment, refused = map(look, payout.payments.order_by("pk"))
    assert "none of these people" in refused.note
    requester.post(f"{PAGE}payments/{refused.pk}/", {"word": "cancel"})
    assert "Pay $42.13" in requester.get(PAGE).text  # 30.10, 10.03 and 2.00
    assert "not settled" in obstacle(payment.lines.first().transcriber)
    before = committed(project)
    for agreed, calls in [(3010, 0), (4213, 1), (4213, 1)]:
        requester.post(f"{PAGE}payments/{payment.pk}/", {"agreed": agreed})
        look(payment, minutes=1)
        assert prolific.calls[PAY] == calls
        assert committed(project) - before == calls * Decimal("12.03")
    assert prolific.bonuses[study.remote_id] == owed
    assert list(payout_file(payout)) == [f"{stranger.external_id},1.00\n"]
    look(study, minutes=1)
    assert paid_to_prolific(project) == Decimal("4.20") + Decimal("12.03")
    assert "2 paid through Prolific" in requester.get(PAGE).text


@pytest.mark.parametrize("fault", ["lose reply", "502 after acting", "lose request", 408])
def test_a_payment_with_no_reply_waits_for_a_person(payment, owed, prolific, requester, fault):
    acted = fault in ("lose reply", "502 after acting")
    prolific.fail(PAY, fault)
    payment = look(confirmed(payment))
    for too_soon in (bonuses.cancel, lambda one: bonuses.settle(one, paid=False, by=None)):
        with pytest.raises(InputError):
            too_soon(payment)
    with pytest.raises(InputError, match="may still be paying"):
        bonuses.settle(look(payment, minutes=3), paid=False, by=None)
    assert "It was not paid" not in requester.get(PAGE).text
    for minutes in (30, 600):
        payment = look(payment, minutes)
    assert (payment.in_doubt, payment.seems_paid, prolific.calls[PAY]) == (True, acted, 1)
    assert list(payout_file(payment.payout)) == []
    assert ("very likely was" in requester.get(PAGE).text) == acted
    requester.post(f"{PAGE}payments/{payment.pk}/", {"word": "paid" if acted else "unpaid"})
    if not acted:
        assert look(payment).state == "priced"
        confirmed(payment)
    assert (look(payment).state, prolific.bonuses[payment.study]) == ("paid", owed)


def test_a_wait_is_tried_again_and_a_refusal_is_not(payment, owed, prolific):
    prolific.fail(PAY, 429, 400)
    assert look(look(confirmed(payment)), minutes=1).state == "confirmed"  # It asked for 90 s.
    assert "Prolific refused" in look(payment, minutes=1).note
    assert (look(payment, minutes=20).state, prolific.calls[PAY]) == ("priced", 2)
    assert (look(confirmed(payment)).state, prolific.bonuses[payment.study]) == ("paid", owed)


def test_it_is_held_if_it_may_have_been_paid_by_hand_or_is_in_other_money(
    payment, owed, prolific, requester
):
    prolific.bonuses[payment.study].update(owed)
    assert look(confirmed(payment)).state == "priced"
    assert "$30.10 of bonuses" in requester.get(PAGE).text
    with pytest.raises(InputError, match="may have been paid already"):
        confirmed(payment)  # as from a page that was open before
    prolific.currency = "GBP"
    assert "pays in GBP" in look(confirmed(payment, checked=True)).note
    assert prolific.calls[PAY] == 0


def test_a_downloaded_file_is_paid_only_on_the_word_that_it_is_still_owed(
    project, study, owed, prolific, requester
):
    """Prolific shows nothing of a payment by hand for some minutes."""
    payout = make_payout(project, "prolific", None)
    requester.get(reverse("download-payout", args=["talks", payout.pk]))
    payment = look(*bonuses.prepare(payout, study.remote_id))
    assert "Their file was downloaded" in requester.get(PAGE).text
    for word, paid in [({}, {}), ({"checked": "on"}, owed)]:
        requester.post(f"{PAGE}payments/{payment.pk}/", {"agreed": payment.total_cents} | word)
        look(payment)
        assert prolific.bonuses[study.remote_id] == paid


def test_a_study_never_has_two_payments_in_doubt(project, study, owed, prolific, monkeypatch):
    monkeypatch.setattr(bonuses, "MOST_BONUSES", 1)
    payout = make_payout(project, "prolific", None)
    first, second = map(look, bonuses.prepare(payout, study.remote_id))
    prolific.fail(PAY, "lose reply")
    confirmed(first), confirmed(second)
    assert (look(second).state, prolific.calls[PAY]) == ("confirmed", 1)
    first = look(first, minutes=3)
    assert first.seems_paid
    assert f"whether {first} was paid" in look(second, minutes=3).note
    bonuses.settle(first, paid=True, by=None)
    assert (look(confirmed(second)).state, prolific.bonuses[study.remote_id]) == ("paid", owed)


def test_workers_that_run_together_pay_once(transactional_db, payment, owed, prolific):
    confirmed(payment)
    in_threads(bonuses.see_to, [payment.row.get() for _ in range(4)])
    assert (payment.row.get().state, prolific.bonuses[payment.study]) == ("paid", owed)


@pytest.mark.filterwarnings("ignore:This process")
def test_a_worker_that_is_killed_as_it_pays_is_not_followed_by_another_payment(
    transactional_db, payment, owed, prolific, project
):
    job = pay_bonuses(payment_id=confirmed(payment).pk).enqueue(project)
    connection.close()
    worker = multiprocessing.get_context("fork").Process(target=execute, args=[job.pk])
    prolific.fail(PAY, lambda: os.kill(worker.pid, signal.SIGKILL))
    worker.start()
    worker.join(60)
    assert worker.exitcode == -signal.SIGKILL
    sweep_this_machine()
    execute(job.pk)
    assert project.jobs.values_list("status", "attempt").get(pk=job.pk) == ("done", 2)
    job.delete()
    assert look(payment, minutes=3).in_doubt
    assert prolific.bonuses[payment.study] == owed
