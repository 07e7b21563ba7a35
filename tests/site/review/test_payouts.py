"""Payout files: in the project's currency, one for each of Prolific's studies, with good ids."""

import io
import zipfile
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import translation

from crowdscribe.apps.accounts.currencies import format_money
from crowdscribe.apps.accounts.forms import ProjectForm
from crowdscribe.apps.erasure.recordings import delete_recording
from crowdscribe.apps.erasure.transcribers import anonymise
from crowdscribe.apps.hits.recruiting.transcribers import set_profile, start_visit
from crowdscribe.apps.hits.work.assignments import claim, submit
from crowdscribe.apps.review.decisions import approve
from crowdscribe.apps.review.models import Anonymised
from crowdscribe.apps.review.pay.balances import balances
from crowdscribe.apps.review.pay.ledger import give_bonus
from crowdscribe.apps.review.pay.payouts import files_of, make_payout, payout_file
from crowdscribe.errors import InputError
from testkit.site import answer, body, launched, response, rows_of, text_clips, transcriber

ANA, BO, PAY = "a" * 24, "b" * 24, "/projects/talks/pay/"


@pytest.fixture
def work(project):
    project.currency = "GBP"
    launched(project, text_clips(project, 4), reward=Decimal("0.125"))
    usual = project.public_links.create(name="Study", marketplace="prolific")

    def one_answer(person, study, link=usual):
        visit = start_visit(link, person, study)
        set_profile(visit.transcriber, "fr", False)
        approve(submit(claim(visit.transcriber, visit), response()).pk)
        return visit

    return one_answer


def files(payout):
    return {file.study: "".join(payout_file(payout, file.study)) for file in files_of(payout)}


def test_each_study_has_its_own_file_and_no_fraction_is_lost(project, work, requester):
    visit = work(ANA, "one")
    work(ANA, "two"), work(BO, "two")
    start_visit(visit.link, ANA, "made-up")
    give_bonus(visit.transcriber, Decimal(1), "Thanks", "key", None)
    payout = make_payout(project, "prolific", None)
    assert files(payout) == {"one": f"{ANA},0.12\n", "two": f"{ANA},1.13\n{BO},0.12\n"}
    assert sum(balance.owed for balance in balances(project).values()) == Decimal("0.005")
    page = requester.get(PAY).text
    assert "£1.25" in page and "$" not in page and "in study two, which must pay in GBP" in page
    one = requester.get(f"{PAY}{payout.pk}/?study=one")
    assert body(one).decode() == f"{ANA},0.12\n" and "GBP-one.csv" in one["Content-Disposition"]
    both = zipfile.ZipFile(io.BytesIO(body(requester.get(f"{PAY}{payout.pk}/"))))
    assert [both.read(name).decode() for name in both.namelist()] == [*files(payout).values()]
    assert requester.get(f"{PAY}{payout.pk}/?study=three").status_code == 404


def test_visits_that_named_no_study_are_kept_apart_by_their_link(project, work):
    work(ANA, ""), work(BO, "", project.public_links.create(name="Other", marketplace="prolific"))
    assert [*files(make_payout(project, "prolific", None)).values()] == [
        f"{ANA},0.12\n",
        f"{BO},0.12\n",
    ]


def test_pay_for_a_deleted_recording_stays_with_its_study(project, work):
    work(ANA, "one"), work(ANA, "two")
    project.clips.update(recording=(recording := project.recordings.create(name="talk")))
    delete_recording(recording, None)
    assert list(files(make_payout(project, "prolific", None))) == ["one", "two"]


def test_an_id_that_prolific_would_refuse_is_left_out_and_named(project, work, requester):
    work(ANA, "one"), work("tester", "one")
    assert files(payout := make_payout(project, "prolific", None)) == {"one": f"{ANA},0.12\n"}
    assert "files leave out" in requester.get(PAY).text
    rest = make_payout(project, "csv", None)
    [row] = rows_of(body(requester.get(f"{PAY}{rest.pk}/")), "excel")
    assert (row["id"], row["amount"], row["currency"]) == ("tester", "0.12", "GBP")
    anonymise(project.transcribers.get(external_id=ANA), None)
    assert files(payout) == {"one": ""}


def test_prolific_gets_no_sums_in_a_currency_that_it_lacks(project, work):
    work(ANA, "one")
    project.currency = "EUR"
    with pytest.raises(InputError, match="they are in EUR"):
        make_payout(project, "prolific", None)


def test_a_currency_without_cents_is_paid_in_whole_units(project):
    project.currency = "JPY"
    launched(project, text_clips(project, 1), reward=Decimal("7.5"))
    approve(answer(transcriber(project, "a")).pk)
    assert make_payout(project, "csv", None).lines.get().amount == 7


def test_the_currency_is_fixed_once_pay_has_been_offered(project):
    def changes_to(currency):
        project.refresh_from_db()
        given = {"name": "Talks", "language": "en", "currency": currency}
        return ProjectForm(given, instance=project).is_valid()

    assert changes_to("GBP") and not changes_to("XYZ")
    launched(project, text_clips(project, 1))
    assert changes_to("USD") and not changes_to("GBP")


def test_money_reads_as_the_readers_language_writes_it():
    assert format_money(Decimal("0.035"), "GBP") == "£0.035"
    with translation.override("es"):
        assert format_money(Decimal("1200.5"), "EUR") == "1.200,50\xa0€"


def test_rows_from_before_studies_learn_their_visit_and_who_is_anonymised(project, work):
    visit, gone = work(ANA, ""), project.transcribers.create(name="gone")
    anonymise(gone, None)
    give_bonus(visit.transcriber, Decimal(1), "Thanks", "key", None)
    project.ledger.update(visit=None)
    Anonymised.objects.all().delete()
    migration = import_module("crowdscribe.apps.review.migrations.0003_fill_studies_and_anonymised")
    migration.fill(apps, None)
    assert dict(project.ledger.values_list("kind", "visit")) == {"reward": visit.pk, "bonus": None}
    assert Anonymised.objects.get().transcriber == gone
