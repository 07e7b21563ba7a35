"""What the page that anonymises someone promises."""

from decimal import Decimal

import pytest
from django.test import Client

from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.erasure.transcribers import anonymise
from crowdscribe.apps.hits.recruiting.transcribers import set_profile, start_visit
from crowdscribe.apps.hits.work.assignments import claim, submit
from crowdscribe.apps.review import decisions
from crowdscribe.apps.review.pay.ledger import give_bonus
from crowdscribe.errors import InputError
from testkit.site import answer, launched, response, text_clips, transcriber
from tests.site.erasure.test_erasure import places_that_hold

ID = "5f3e9c0a77d1b2c4e6f80912"


@pytest.fixture
def refused(project):
    launched(project, text_clips(project, 2))
    visit = start_visit(project.public_links.create(name="Study", marketplace="prolific"), ID)
    set_profile(visit.transcriber, "fr", False)
    given = submit(claim(visit.transcriber, visit), response())
    decisions.reject(given.pk, "Maria Lopez, this is another clip.")
    given.refresh_from_db()
    decisions.appeal(given, "It is not.")
    decisions.uphold_rejection(given.pk, "Sorry, Maria.")
    return given


def test_no_reason_names_them_whoever_it_was_written_to(project, refused):
    other = answer(transcriber(project, "bo"))
    decisions.reject(other.pk, f"The same text as {ID.upper()}'s.")
    anonymise(person := refused.transcriber, None)
    assert places_that_hold("Maria") == places_that_hold(ID) == set()
    other.refresh_from_db()
    assert other.reason == f"The same text as {person.name}'s."
    assert project.audit_entries.filter(detail=f"Answer {refused.pk}, to clip-0.").count() == 2


def test_nothing_more_can_come_to_be_owed_to_them(project, refused):
    anonymise(person := refused.transcriber, None)
    for act in (
        lambda: decisions.reverse(refused.pk),
        lambda: give_bonus(person, Decimal(1), "Thanks", "key", None),
        lambda: decisions.set_blocked(person, False, None),
    ):
        with pytest.raises(InputError, match="has been anonymised"):
            act()
    assert not project.ledger.exists()


def test_they_cannot_come_back_by_a_link_or_an_account(project, refused, as_user):
    anonymise(refused.transcriber, None)
    page = Client().post(project.public_links.get().get_absolute_url(), {"external_id": ID}).text
    assert "cannot work in it again" in page and places_that_hold(ID) == set()
    user = (ana := transcriber(project, "ana")).user
    anonymise(ana, None)
    project.memberships.create(user=user, role=Role.TRANSCRIBER)
    profile = {"native_language": "fr", "experienced": "no"}
    page = as_user(user).post("/projects/talks/work/", profile, follow=True).text
    assert "cannot work in it again" in page and not project.transcribers.filter(user=user).exists()
