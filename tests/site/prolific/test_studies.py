from decimal import Decimal

import pytest
from django.test import Client

from crowdscribe.apps.erasure.projects import delete_confirmed
from crowdscribe.apps.hits.batches.budget import committed
from crowdscribe.apps.hits.batches.lifecycle import set_state
from crowdscribe.apps.hits.models import Batch, Visit, WorkSettings
from crowdscribe.apps.prolific.connection import connect
from crowdscribe.apps.prolific.studies import lifecycle
from crowdscribe.apps.prolific.studies.following import Look
from crowdscribe.apps.prolific.studies.terms import StudyForm, Work
from crowdscribe.apps.spending.gains import paid_to_prolific
from crowdscribe.errors import InputError
from testkit.prolific_stand_in import TOKEN, new_id
from testkit.site import text_clips
from tests.site.prolific.steps import finished_visit, look, ordered, seconds_to_next_look

MAKE, TRANSITION = "POST studies/", "POST studies/ID/transition/"
LAUNCH = "/projects/talks/batches/new/"


def launch_page(requester, **changes):
    page = requester.get(LAUNCH).context
    fields = [*page["form"], *page["study_form"]]
    data = {one.html_name: one.value() for one in fields if one.value() is not None}
    data |= {"recruit": "on"} | changes
    terms = requester.post(LAUNCH, data).context["quote"].terms
    return requester.post(LAUNCH, data | {"agreed": terms})


def test_the_launch_page_makes_a_draft_that_is_published_at_prolifics_price(
    project, prolific, requester
):
    text_clips(project, 50)
    requester.post("/projects/talks/prolific/", {"token": TOKEN, "remote_project": "a" * 24})
    assert "at least $0.80" in launch_page(requester, **{"study-reward": "0.79"}).text
    assert "Only members" in launch_page(requester, audience="members").text
    assert not project.batches.exists()
    page = launch_page(requester).url
    study = look(project.studies.get())
    [made] = prolific.studies.values()
    # 150 answers at 20 a visit. A visit is 40 s of sound: 4 minutes to type, and 2 to begin.
    assert (made["total_available_places"], made["estimated_completion_time"]) == (8, 6)
    assert (made["reward"], made["status"], made["project"]) == (80, "UNPUBLISHED", "a" * 24)
    assert project.batches.get().scatter == "everyone"
    assert "Publish for $8.95" in requester.get(page).text  # 6.40, 2.13 and 0.42
    requester.post(page, {"agreed": 640})
    assert look(study).state == "draft"
    for _ in range(2):
        requester.post(page, {"agreed": 895})
        assert look(study).status == made["status"] == "ACTIVE"
    assert prolific.calls[TRANSITION] == 1
    assert committed(project) == Decimal("7.50") + Decimal("8.95")


def test_a_visit_is_priced_for_the_clips_that_scattering_leaves_it(project):
    work = Work(clips=30, seconds=300, answers=90, people=15)
    form = StudyForm(project, work, {"title": "a", "description": "b", "clips_per_visit": 20})
    assert form.is_valid()
    terms = [form.cleaned_data[name] for name in ("clips_per_visit", "places", "minutes")]
    assert terms == [6, 15, 6 + 2]


def test_the_terms_stay_text_and_a_screen_out_is_paid(batch, prolific):
    made = prolific.studies[look(ordered(batch, screen_out_reward="0.20")).remote_id]
    assert made["description"] == "<p>a &lt;b&gt; &amp; c</p>"
    assert made["completion_codes"][1]["actions"][0]["fixed_screen_out_reward"] == 20
    with pytest.raises(InputError, match="has a study already"):
        ordered(batch)


@pytest.mark.parametrize("fault", ["lose reply", "502 after acting", 429])
def test_a_study_is_made_and_published_once(batch, prolific, fault):
    for _ in range(20):  # Ours is on a later page.
        pk = new_id()
        prolific.studies[pk] = {"id": pk, "name": "Another"}
    prolific.fail(MAKE, fault)
    prolific.fail(TRANSITION, fault)
    study = look(ordered(batch))
    assert study.note and (fault != 429 or 80 < seconds_to_next_look(study) <= 90)
    study = look(study, minutes=3)
    assert (study.state, study.note, len(prolific.studies)) == ("draft", "", 21)
    lifecycle.publish(study, study.price_cents, None)
    assert look(look(study), minutes=3).state == "published"
    assert prolific.calls[MAKE] == prolific.calls[TRANSITION] == 1 + (fault == 429)


def test_a_request_that_may_be_lost_is_repeated_only_on_a_persons_word(batch, prolific):
    prolific.fail(MAKE, "lose request")
    prolific.fail(TRANSITION, "lose request")
    study = look(look(ordered(batch)), minutes=1)
    with pytest.raises(InputError):
        lifecycle.make_again(study)  # The request could still be on its way.
    study = look(look(study, minutes=3), minutes=60)
    assert (study.state, prolific.calls[MAKE]) == ("failed", 1)
    lifecycle.make_again(study)
    lifecycle.publish(study := look(study), study.price_cents, None)
    study = look(look(look(study), minutes=3), minutes=60)
    assert (study.state, study.committed_cents, prolific.calls[TRANSITION]) == ("draft", 0, 1)


def test_two_workers_with_one_study_make_one(batch, prolific):
    study = ordered(batch)
    first, second = study.row.get(), study.row.get()
    prolific.fail(MAKE, "lose request")
    Look(first).take()
    Look(second).take()
    assert prolific.calls[MAKE] == 1


def test_nothing_is_published_on_other_terms_than_were_agreed(draft, prolific, project):
    cap = WorkSettings.objects.create(project=project, budget_cap=20)
    with pytest.raises(InputError, match="past its cap"):
        lifecycle.publish(draft, draft.price_cents, None)
    cap.delete()
    lifecycle.publish(draft := draft.row.get(), draft.price_cents, None)
    prolific.studies[draft.remote_id]["reward"] = 300
    draft = look(draft)
    assert (draft.state, draft.rewards) == ("draft", 3000)
    lifecycle.publish(draft, draft.price_cents, None)
    draft = look(draft, minutes=31)
    assert "in time" in draft.note
    lifecycle.publish(draft, draft.price_cents, None)
    prolific.currency = "GBP"
    assert "pays in GBP" in look(draft).note
    assert prolific.calls[TRANSITION] == 0
    lifecycle.stop(draft, None)
    assert (look(draft).state, prolific.studies) == ("ended", {})


def test_a_study_follows_its_batch(study, batch, prolific, project):
    remote = prolific.studies[study.remote_id]
    for state, status in [("paused", "PAUSED"), ("open", "ACTIVE")]:
        set_state(batch, Batch.State(state))
        assert look(study).status == remote["status"] == status
    for places, status in [(0, "PAUSED"), (1, "ACTIVE")]:
        batch.hits.update(places=places)
        assert look(study, minutes=1).status == status
    remote["status"] = "PAUSED"  # by its owner, on Prolific
    assert look(study, minutes=1).status == "PAUSED"
    with pytest.raises(InputError, match="A study is running"):
        delete_confirmed(project, None, name="Talks", settled=True)
    row, _ = finished_visit(prolific, study)
    row["status"] = "ACTIVE"
    set_state(batch, Batch.State.CLOSED)
    assert (look(study).state, remote["status"]) == ("published", "COMPLETED")
    row["status"] = "AWAITING REVIEW"
    study = look(study, minutes=1)
    assert (study.state, study.committed_cents, study.look_at) == ("ended", 150 + 50 + 10, None)
    delete_confirmed(project, None, name="Talks", settled=True)


def test_only_someone_whom_prolific_sent_is_let_in(study, prolific):
    def arrive(address, person):
        return Client().post(address, {"external_id": person, "agreed": "on"})

    row, address = prolific.take_part(study.remote_id)
    returned, stale = prolific.take_part(study.remote_id, "RETURNED")
    prolific.studies[other := new_id()] = prolific.studies[study.remote_id]
    elsewhere, foreign = prolific.take_part(other)
    for attempt in [
        (address, new_id()),
        (address.replace(row["id"], new_id()), row["participant"]),
        (address.partition("&")[0], row["participant"]),
        (stale, returned["participant"]),
        (foreign, elsewhere["participant"]),
    ]:
        assert "does not show this ID" in arrive(*attempt).text
    prolific.fail("GET submissions/ID/", 429, "lose reply")
    for _ in range(2):
        assert "Try again in a moment" in arrive(address, row["participant"]).text
    assert not Visit.objects.exists()
    assert arrive(address.replace(study.remote_id, other), row["participant"]).status_code == 302
    assert Visit.objects.values_list("study_id", "session_id").get() == (study.remote_id, row["id"])


def test_finished_visits_are_approved_and_a_borrowed_code_is_not(study, prolific, requester):
    borrowed, _ = prolific.take_part(study.remote_id, "AWAITING REVIEW")
    rows = [finished_visit(prolific, study)[0] for _ in range(24)]
    prolific.fail("POST submissions/ID/transition/", None, 429, "lose reply", 400)
    for _ in range(4):
        study = look(study, minutes=2)
    assert {row["status"] for row in rows} == {"APPROVED"}
    assert (borrowed["status"], study.approved, study.undecided) == ("AWAITING REVIEW", 24, 1)
    assert "1 submission was not approved" in requester.get(study.get_absolute_url()).text


def test_those_who_finished_are_paid_or_named_whatever_else_fails(
    study, batch, prolific, requester
):
    on_time, late = (finished_visit(prolific, study)[0] for _ in range(2))
    late["status"] = "TIMED-OUT"
    prolific.take_part(study.remote_id, "TIMED-OUT")  # who never came
    prolific.fail(TRANSITION, 400)
    set_state(batch, Batch.State.PAUSED)
    assert "Prolific refused" in look(study).note
    assert (on_time["status"], late["status"]) == ("APPROVED", "TIMED-OUT")
    assert "1 person finished here, but timed out" in requester.get(study.get_absolute_url()).text
    assert paid_to_prolific(study.project) == Decimal("2.10")  # 1.50, 0.50 and 0.10


def test_a_study_waits_for_a_token_that_works(study, prolific, project, settings):
    settings.SECRET_KEY = "another"
    assert "no Prolific token" in look(study, minutes=1).note
    connect(project, TOKEN, "", None)
    assert look(study).note == ""
