"""How a visit by a public link begins and ends, and what its browser may see."""

import pytest
from django.test import Client
from django.urls import reverse

from crowdscribe.apps.erasure.recordings import delete_recording
from crowdscribe.apps.hits.batches.lifecycle import State, set_state
from crowdscribe.apps.hits.models import Assignment, Visit
from crowdscribe.apps.hits.work.assignments import claim
from crowdscribe.apps.review.decisions import reject, set_blocked
from testkit.site import launched, member, text_clips, transcriber

WORK, EARNINGS = "/projects/talks/work/", "/projects/talks/earnings/"
PID, OTHER_PID = "5f00aa11bb22cc33dd44ee55", "6" * 24
PROFILE = {"native_language": "other", "experienced": "no"}
GOLD = "un deux trois quatre"


@pytest.fixture
def batch(project):
    return launched(project, text_clips(project, 6), questions=[])


@pytest.fixture
def link(project, batch):
    return project.public_links.create(
        marketplace="prolific",
        id_parameter="PROLIFIC_PID",
        clips_per_visit=2,
        completion_code="C0DE",
        screen_out_code="S0RRY",
    )


@pytest.fixture
def with_test(project, batch):
    for n in range(3):
        project.clips.create(name=f"gold-{n}", language="fr", audio=f"gold-{n}.flac", gold=GOLD)
    project.batches.update(entry_test=True)


def address(link, pid=PID, session="one", study="study"):
    return f"{link.get_absolute_url()}?PROLIFIC_PID={pid}&STUDY_ID={study}&SESSION_ID={session}"


def arrive(link, client=None, pid=PID, **named):
    client = client or Client()
    client.post(address(link, pid, **named), {"external_id": pid})
    return client


def type_clips(client, *texts, **last):
    """The reply to the last of them."""
    for text in texts[:-1]:
        client.post(client.post(WORK, PROFILE).url, {"text": text})
    return client.post(client.post(WORK, PROFILE).url, {"text": texts[-1], **last}, follow=True)


def codes(client):
    page = client.get(WORK).text
    return [code for code in ("C0DE", "S0RRY") if code in page]


@pytest.mark.parametrize("pid", ["abc", PID[:-1], PID + "0", "z" * 24, "me@example.org"])
def test_what_is_no_prolific_id_is_refused_with_the_cause(link, client, pid):
    assert "24 letters and digits" in client.post(address(link, pid), {"external_id": pid}).text
    assert not Visit.objects.exists()


def test_an_id_in_capitals_is_the_same_person(link):
    client = arrive(link, pid=PID.upper())
    assert client.get(address(link, PID.upper())).url == WORK
    arrive(link)
    assert link.project.transcribers.get().external_id == PID


def test_a_visit_records_its_study_but_no_unfilled_placeholder(link, client):
    arrive(link, study="64b0")
    client.post(link.study_address, {"external_id": PID})
    assert link.study_address.endswith("&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}")
    rows = Visit.objects.order_by("pk").values_list("study_id", "session_id")
    assert list(rows) == [("64b0", "one"), ("", "")]


@pytest.mark.parametrize("change", [{"session": "two"}, {"study": "another"}])
def test_a_new_session_is_a_new_visit_and_the_old_one_resumes(link, change):
    client = arrive(link)
    type_clips(client, "un", "deux")
    assert client.get(address(link)).url == WORK
    assert "Begin" in client.get(address(link, **change)).text
    arrive(link, client, **change)
    assert codes(client) == []
    client.get(address(link))
    assert (codes(client), Visit.objects.count()) == (["C0DE"], 2)


def test_a_return_opens_ones_own_earlier_answers_and_an_id_does_not(link):
    client = arrive(link)
    type_clips(client, "first visit", "deux")
    first = Assignment.objects.get(text="first visit")
    reject(first.pk, "Wrong.")
    stranger = arrive(link, session="one")
    arrive(link, client, session="two")
    phone = Client()
    phone.get(Visit.objects.latest("pk").get_absolute_url())
    assert ["first visit" in one.get(EARNINGS).text for one in (client, phone, stranger)] == [
        True,
        True,
        False,
    ]
    appeal = reverse("appeal", args=["talks", first.pk])
    assert stranger.post(appeal, {"text": "Mine."}).status_code == 404
    phone.post(appeal, {"text": "It was right."})
    assert Assignment.objects.get(pk=first.pk).appeal.text == "It was right."


def test_a_shared_browser_forgets_a_person_when_the_next_arrives(link):
    client = arrive(link)
    type_clips(client, "private words")
    arrive(link, client, OTHER_PID)
    arrive(link, client, PID)
    assert "private words" not in client.get(EARNINGS).text


def test_a_visit_that_a_pause_finished_stays_finished(link, batch):
    client = arrive(link)
    page = client.post(WORK, PROFILE).url
    set_state(batch, State.PAUSED)
    client.post(page, {"text": "un"})
    set_state(batch, State.OPEN)
    assert client.post(WORK).url == WORK
    assert codes(client) == ["C0DE"]


@pytest.mark.parametrize("answers", [1, 2])
def test_a_deleted_recording_takes_nothing_from_a_visits_count(project, link, answers):
    client = arrive(link)
    type_clips(client, *["mots"] * answers, stop="")
    recording = project.recordings.create(name="talk", seconds=4)
    project.clips.filter(assignments__isnull=False).update(recording=recording)
    delete_recording(recording, None)
    page = client.get(WORK).text
    assert ("C0DE" if answers == 2 else "1 clip for you") in page
    assert ("See your 2 answers" if answers == 2 else "See your answer ") in page


@pytest.mark.parametrize("cause", ["language", "rejections", "block", "earlier test"])
def test_whoever_prolific_sends_and_is_turned_away_gets_the_screen_out_code(project, link, cause):
    client = arrive(link)
    match cause:
        case "language":
            project.batches.update(native_language="fr")
        case "rejections":
            project.transcribers.update(rejections=5)
        case "block":
            set_blocked(project.transcribers.get(), True, None)
        case "earlier test":
            project.batches.update(entry_test=True)
            project.transcribers.update(passed_entry_test=False)
    page = client.post(WORK, PROFILE, follow=True).text
    assert "submissions/complete?cc=S0RRY" in page
    assert "return the task" not in page
    project.batches.update(state="closed")
    assert codes(client) == ["S0RRY"]


def test_a_prolific_link_must_have_a_screen_out_code_unless_it_was_stored_without(link, requester):
    fields = {"name": "P", "id_parameter": "id", "clips_per_visit": 2, "completion_code": "C1"}
    new = reverse("new-link", args=["talks"]) + "?marketplace=prolific"
    edit = reverse("edit-link", args=["talks", link.pk])
    for url in (new, edit):
        assert "Give a screen-out code" in requester.post(url, fields).text
        assert "must differ" in requester.post(url, fields | {"screen_out_code": "C1"}).text
    link.project.public_links.update(screen_out_code="")
    assert "no screen-out code" in requester.post(edit, fields, follow=True).text


def test_the_entry_tests_terms_are_told_before_and_during_it(project, link, with_test, as_user):
    client, new_member = Client(), as_user(member(project, "new"))
    pages = [client.get(address(link)), arrive(link, client).get(WORK), new_member.get(WORK)]
    pages += [client.post(WORK, PROFILE, follow=True), client.get(WORK)]
    for page in pages:
        assert "unpaid entry test of 3 clips" in page.text
        assert "at most 25% of the words wrong" in page.text
    assert "Clip 2 of 3" in type_clips(client, GOLD).text


@pytest.mark.parametrize("last", [{}, {"stop": ""}])
@pytest.mark.parametrize(
    ("typed", "told"),
    [(GOLD, "You passed the entry test. 0%"), ("un deux", "not pass the entry test. 50%")],
)
def test_the_last_clip_marks_the_test_and_says_so(link, with_test, last, typed, told):
    assert told in type_clips(arrive(link), *[typed] * 3, **last).text
    assert link.project.transcribers.get().passed_entry_test == (typed == GOLD)


@pytest.mark.parametrize("before_pause", [1, 2])
def test_a_pause_during_a_perfect_test_leaves_it_passed(link, batch, with_test, before_pause):
    client = arrive(link)
    type_clips(client, *[GOLD] * before_pause)
    set_state(batch, State.PAUSED)
    type_clips(client, *[GOLD] * (3 - before_pause))
    page = client.get(WORK).text
    assert ("You passed" in page, "is paused" in page, codes(client)) == (True, True, [])
    set_state(batch, State.OPEN)
    assert "2 clips for you" in client.get(WORK).text


@pytest.mark.parametrize(
    ("state", "typed", "code"),
    [(State.PAUSED, "non", "S0RRY"), (State.CLOSED, "non", "S0RRY"), (State.CLOSED, GOLD, "C0DE")],
)
def test_a_test_that_no_work_follows_ends_by_its_mark(link, batch, with_test, state, typed, code):
    client = arrive(link)
    type_clips(client, typed)
    set_state(batch, state)
    type_clips(client, typed, typed)
    assert codes(client) == [code]


@pytest.mark.parametrize(
    ("audience", "takers"),
    [("anyone", [True, True]), ("members", [True, False]), ("visitors", [False, True])],
)
def test_a_batch_goes_only_to_its_audience(project, link, batch, requester, audience, takers):
    requester.post(reverse("change-batch", args=["talks", batch.pk]), {"audience": audience})
    visitor = arrive(link).post(WORK, PROFILE).url != WORK
    assert [bool(claim(transcriber(project, "staff"))), visitor] == takers


def test_a_clip_of_a_members_batch_tests_no_stranger(project, link, with_test):
    private = project.clips.get(name="gold-0")
    project.batches.update(entry_test=False)
    launched(project, [private], audience="members").hits.update(places=0)
    project.batches.update(entry_test=True)
    arrive(link).post(WORK, PROFILE)
    assert Assignment.objects.get().clip.name == "gold-1"
    assert claim(transcriber(project, "staff")).clip == private
