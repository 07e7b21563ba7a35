"""What hosts, typists and viewers can do through pages."""

import csv
import io
from datetime import timedelta
from decimal import Decimal

import pysubs2
import pytest
from django.db.models import F
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles
from crowdscribe.apps.events import lifecycle
from crowdscribe.apps.events.forms import EventForm
from crowdscribe.apps.events.kept_sound import pieces_of, store_piece
from crowdscribe.apps.events.listening import listeners_for
from crowdscribe.apps.events.models import Event, Typed
from crowdscribe.apps.events.tickets import read_ticket
from crowdscribe.apps.hits.recruiting.transcribers import guest
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.captions.words import TypedWord
from crowdscribe.errors import InputError
from testkit.site import RECORDING, member, run_jobs
from testkit.toy_engine import use_toy_engine


@pytest.fixture
def event(project):
    return project.events.create(name="Talk", sound="none", hourly_rate=Decimal(18))


def act(client, event, action, **data):
    url = reverse("event-action", args=["talks", event.pk, action])
    return client.post(url, data, follow=True)


def typist_who_typed(event, name, text, start=2, seconds=0):
    typist = lifecycle.join(event, guest(event.project, name))
    event.typists.filter(pk=typist.pk).update(seconds=seconds)
    for number, word in enumerate(text.split()):
        typist.words.create(stream="s", number=number, time=start + number / 2, word=word)
    return typist


def finish(event):
    lifecycle.start(event, None)
    Event.objects.update(started_at=F("started_at") - timedelta(minutes=1))
    lifecycle.end(event, None)
    event.project.jobs.update(due_at=timezone.now())
    run_jobs()


def downloaded(client, event, format_name):
    response = client.get(reverse("event-download", args=["talks", event.pk, format_name]))
    return b"".join(response.streaming_content).decode()


def test_a_name_is_enough_to_make_an_event(project):
    event = EventForm(project, {"name": "Keynote"}).save()
    assert (event.status, event.method, event.sound) == ("waiting", "best", "microphone")


@pytest.mark.parametrize(
    "choices",
    [{"sound": "recording"}, {"chunk": "0"}, {"hourly_rate": "-1"}, {"language": "xx"}],
    ids=str,
)
def test_senseless_choices_make_no_event(project, requester, choices):
    response = requester.post(reverse("new-event", args=["talks"]), {"name": "Talk", **choices})
    assert response.context["form"].errors
    assert not project.events.exists()


def test_an_event_starts_once_and_is_not_deleted_while_live(event, requester):
    assert "has not been started" in act(requester, event, "end").text
    act(requester, event, "start")
    assert "already been started" in act(requester, event, "start").text
    assert "End the event before" in act(requester, event, "delete").text
    assert Event.objects.get().status == "live"


def test_a_finished_event_is_aligned_and_exported(event, requester):
    typist_who_typed(event, "ann", "good morning and welcome")
    typist_who_typed(event, "ben", "and welcome to the meeting", start=3.2)
    finish(event)
    for format_name in ("vtt", "srt"):
        (cue,) = pysubs2.SSAFile.from_string(downloaded(requester, event, format_name))
        assert cue.plaintext == "Good morning and welcome to the meeting"
        assert 0 <= cue.start < cue.end < 5200
    assert downloaded(requester, event, "txt") == "Good morning and welcome to the meeting\n"
    typed = list(csv.reader(io.StringIO(downloaded(requester, event, "tsv")), "excel-tab"))
    assert typed[:2] == [["worker", "time", "word"], ["ann", "2.0", "good"]]
    assert "to the meeting" in Client().get(reverse("live-watch", args=[event.viewer_token])).text


def test_time_is_paid_once_however_often_the_event_is_aligned(event):
    typist_who_typed(event, "ann", "hello", seconds=600)
    typist_who_typed(event, "idle", "")
    finish(event)
    lifecycle.align(event)
    run_jobs()
    lifecycle.delete(event, None)
    assert list(event.project.ledger.values_list("transcriber__name", "mills")) == [("ann", 3000)]


def test_a_removed_typists_words_leave_the_finished_captions(event, requester):
    typist_who_typed(event, "ann", "good morning")
    troll = typist_who_typed(event, "troll", "buy my book", start=20)
    finish(event)
    assert "book" in downloaded(requester, event, "txt")
    act(requester, event, "remove-typist", typist=troll.pk)
    run_jobs()
    assert downloaded(requester, event, "txt") == "Good morning\n"


def test_the_live_words_of_a_removed_lone_typist_do_not_stand_in(event, requester):
    troll = typist_who_typed(event, "troll", "rubbish")
    event.fixed.create(number=0, start=1, end=2, word="rubbish", typists=1)
    lifecycle.remove_typist(troll, None)
    finish(event)
    assert downloaded(requester, event, "txt") == ""


def test_a_place_of_several_words_is_hidden_in_the_typed_words(event, requester):
    typist_who_typed(event, "ann", "from Little Rock today")
    typist_who_typed(event, "ben", "rock on", start=2.7)
    event.project.hidden_terms.create(text="Little Rock", tag="[place]")
    rows = downloaded(requester, event, "tsv").splitlines()[1:]
    assert [row.split("\t")[2] for row in rows] == ["from", "[place]", "rock", "on", "today"]


def test_the_record_says_what_the_recogniser_left_out(event, requester):
    finish(event)
    assert "left out" not in requester.get(event.get_absolute_url()).text
    Event.objects.update(progress={"skipped": 12})
    assert "left out 12 s" in requester.get(event.get_absolute_url()).text


def test_a_guest_is_never_taken_for_a_simulated_typist_of_the_same_name(event):
    lifecycle.add_simulated_typing(event, [TypedWord("sim-1", 1, "hello")])
    assert lifecycle.join(event, guest(event.project, "sim-1")).name != "sim-1"


def test_a_guest_keeps_their_place_and_takes_nobody_elses(event):
    link, browsers = reverse("live-type", args=[event.typist_token]), [Client(), Client()]
    pages = [browser.post(link, {"name": "Ann"}, follow=True) for browser in browsers]
    tickets = [read_ticket(page.context["ticket"]) for page in (*pages, browsers[0].get(link))]
    assert tickets[0] == tickets[2] != tickets[1]
    assert [typist.name for typist in event.typists.all()] == ["Ann", "Ann-2"]


def test_a_member_types_under_their_own_name_unless_blocked(event, as_user):
    link, user = reverse("live-type", args=[event.typist_token]), member(event.project, "mia")
    ticket = read_ticket(as_user(user).post(link, follow=True).context["ticket"])
    assert event.typists.get().transcriber.user == user
    assert ticket.admits_to(event)
    event.project.transcribers.update(blocked=True)
    assert not ticket.admits_to(event)
    assert "cannot take work" in as_user(user).post(link).text


def test_a_full_event_turns_a_guest_away_without_a_trace(event, monkeypatch):
    monkeypatch.setattr(lifecycle, "MAX_TYPISTS", 0)
    response = Client().post(reverse("live-type", args=[event.typist_token]), {"name": "Ann"})
    assert "all the typists" in response.text
    assert not event.project.transcribers.exists()


def test_each_link_opens_its_own_pages_until_it_is_revoked(event, requester):
    def statuses():
        names = ("live-type", "live-watch", "live-overlay")
        tokens = (event.typist_token, event.viewer_token)
        return [
            Client().get(reverse(n, args=[token])).status_code for token in tokens for n in names
        ]

    assert statuses() == [200, 404, 404, 404, 200, 200]
    act(requester, event, "revoke-typists")
    assert statuses() == [404, 404, 404, 404, 200, 200]
    act(requester, event, "revoke-viewers")
    assert statuses() == [404] * 6


def test_a_researcher_is_shown_no_link_and_no_ticket(event, as_user):
    page = (
        as_user(member(event.project, "rhea", Role.RESEARCHER)).get(event.get_absolute_url()).text
    )
    assert event.name in page
    assert not any(secret in page for secret in (event.typist_token, event.viewer_token, "ticket"))


def test_pages_may_reach_a_live_role_elsewhere(event, settings):
    settings.LIVE_URL = "https://live.example.org:8443"
    response = Client().get(reverse("live-watch", args=[event.viewer_token]))
    assert response.context["socket"] == "wss://live.example.org:8443/live/socket"
    assert "wss://live.example.org:8443;" in response.headers["Content-Security-Policy"]


def test_a_replay_ended_early_shows_and_pays_for_nothing_more(event, requester):
    with pytest.raises(InputError, match="simulated"):
        lifecycle.replay_again(event)
    Event.objects.update(simulated=True)
    event.refresh_from_db()
    lifecycle.add_simulated_typing(
        event, [TypedWord("sim-1", 5, "early"), TypedWord("sim-1", 99, "late")]
    )
    finish(event)
    assert downloaded(requester, event, "txt") == "Early\n"
    assert not event.project.ledger.exists()
    again = lifecycle.replay_again(event)
    assert Typed.objects.filter(typist__event=again).count() == 2


def heard(event, text):
    Event.objects.update(progress={"neural": True})
    for at, word in enumerate(text.split()):
        event.heard.create(start=at / 2, end=at / 2 + 0.5, word=word, rivals={word: 0.99})


def test_the_finished_captions_are_readable_mended_and_hidden(event, requester):
    heard(event, "Hello, Shivon. Rose owes Shivon $25.")
    ann = lifecycle.join(event, guest(event.project, "ann"))
    ann.corrections.create(number=0, time=3, start=0.5, end=1, heard="Shivon.", text="Siobhan")
    ann.corrections.create(number=1, time=4, start=1.5, end=2, heard="owes", text="<i>paid</i>")
    ann.corrections.create(number=2, time=5, start=1, end=1.5, heard="Roads", text="Rose")
    event.project.hidden_terms.create(text="Rose", tag="[name]")
    finish(event)
    text = downloaded(requester, event, "txt")
    assert text == "Hello, Siobhan. [name] <i>paid</i> Siobhan $25.\n"
    watching = Client().get(reverse("live-watch", args=[event.viewer_token])).text
    record = requester.get(event.get_absolute_url()).text
    assert "<del>Shivon.</del> Siobhan" in record
    for shown in (watching, record, downloaded(requester, event, "vtt")):
        assert "&lt;i&gt;paid" in shown
        assert "Rose" not in shown
        assert "Roads" not in shown
    act(requester, event, "remove-typist", typist=ann.pk)
    run_jobs()
    assert downloaded(requester, event, "txt") == "Hello, Shivon. [name] owes Shivon $25.\n"


def test_a_removed_typist_is_told_so_and_stays_out(event, requester):
    link, troll = reverse("live-type", args=[event.typist_token]), Client()
    troll.post(link, {"name": "Troll"})
    act(requester, event, "remove-typist", typist=event.typists.get().pk)
    assert "has removed you" in troll.get(link).text
    assert "no new typists" in Client().post(link, {"name": "Angel"}).text
    act(requester, event, "take-guests")
    del troll.cookies["sessionid"]
    assert troll.post(link, {"name": "Angel"}).status_code == 403
    Client().post(link, {"name": "Ann"})
    assert [typist.name for typist in event.typists.all()] == ["Troll", "Ann"]


def test_an_event_listens_with_the_drafting_model_and_has_sphinx_to_spare(project, settings):
    def names(**choices):
        return [one.name for one in listeners_for(Event(project=project, **choices))]

    assert names() == ["sphinx"]
    settings.DRAFTING_MODEL = "openai/whisper-tiny"
    assert names() == ["openai/whisper-tiny", "sphinx"]
    files = ModelFiles("neural", "en", source="openai/whisper-tiny").to_json()
    project.speech_models.create(
        name="tuned", language="en", neural=True, at_work=True, parts=files
    )
    assert names() == ["tuned", "sphinx"]
    assert names(sound="none") == names(method="astar") == []


def test_kept_sound_becomes_one_recording_with_a_draft(project, requester, settings, monkeypatch):
    use_toy_engine(monkeypatch)
    settings.DRAFTING_MODEL = "sphinx"
    assert not EventForm(project, {"name": "Talk"}).save().keeps_sound
    event = EventForm(project, {"name": "Talk", "keeps_sound": "on"}).save()
    for name, token in [("live-type", event.typist_token), ("live-watch", event.viewer_token)]:
        assert "being recorded" in Client().get(reverse(name, args=[token])).text
    speech = read_samples(RECORDING)[: 5 * SAMPLE_RATE]
    for start, end in [(0, 3), (2, 5)]:  # They overlap, as after a restart.
        store_piece(project, event.pk, 1 + start, speech[start * SAMPLE_RATE : end * SAMPLE_RATE])
    finish(event)
    lifecycle.align(event)
    run_jobs()
    event.refresh_from_db()
    assert project.recordings.get() == event.kept_as
    with event.kept_as.file.open() as file:
        assert read_samples(file, "kept.wav").tolist() == [0] * SAMPLE_RATE + speech.tolist()
    assert {clip.draft.text for clip in event.kept_as.clips.all()} == {"the"}
    assert "kept as the recording" in requester.get(event.get_absolute_url()).text
    assert not pieces_of(project, event.pk)


def test_deleting_an_event_deletes_the_sound_that_is_no_recording_yet(project):
    event = project.events.create(name="Talk", keeps_sound=True)
    store_piece(project, pk := event.pk, 0, read_samples(RECORDING))
    assert pieces_of(project, pk)
    lifecycle.delete(event, None)
    run_jobs()
    assert not pieces_of(project, pk)
    assert not project.recordings.exists()
