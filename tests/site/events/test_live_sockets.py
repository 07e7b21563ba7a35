"""The `live` role, as a process of its own that shares only the database and the storage."""

import asyncio
import json
import os
import re
import struct
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import timedelta
from urllib.parse import quote
from urllib.request import urlopen

import numpy as np
import pytest
from django.conf import settings as site_settings
from django.core.files import File
from django.db import connection, transaction
from django.utils import timezone
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from crowdscribe.apps.events import lifecycle
from crowdscribe.apps.events.live.clients import TRY_AGAIN
from crowdscribe.apps.events.live.sound import play
from crowdscribe.apps.events.models import Event, Typed
from crowdscribe.apps.events.tickets import SOCKET_PATH, Ticket
from crowdscribe.apps.hits.models import WorkSettings
from crowdscribe.apps.hits.recruiting.transcribers import guest
from crowdscribe.apps.privacy.hiding import hide_stretch
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.captions.words import TypedWord
from testkit.services import wait_until
from testkit.site import RECORDING

pytestmark = pytest.mark.django_db(transaction=True)


class LiveRole:
    def __init__(self, folder, script=""):
        self.script = script
        self.folder, self.pages, self.process = folder, ExitStack(), None

    def start(self):
        database = {key: quote(str(value)) for key, value in connection.settings_dict.items()}
        database["HOST"] = quote(connection.settings_dict["HOST"], safe="")
        url = "sqlite:///{NAME}"
        if connection.vendor == "postgresql":
            url = "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}"
        environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "crowdscribe.platform.settings",
            "DATABASE_URL": url.format(**database),
            "CROWDSCRIBE_DATA_DIR": str(self.folder),
            "CROWDSCRIBE_SECRET_KEY": site_settings.SECRET_KEY,
        }
        command = [sys.executable, "-m", "crowdscribe", "live", "--port=0"]
        if self.script:
            command[2:], environment["SCRIPT"] = ["testkit.scripted_listener"], self.script
        self.process = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
        self.address = re.search(r"[\d.]+:\d+", self.process.stderr.readline())[0]

    def kill(self):
        self.process.kill()
        assert "Traceback" not in self.process.communicate()[1]

    def open(self, ticket):
        address = f"ws://{self.address}{SOCKET_PATH}"
        page = self.pages.enter_context(
            connect(address, proxy=None, max_queue=None, open_timeout=60)
        )
        page.send(ticket if isinstance(ticket, str) else ticket.signed())
        return page

    def host(self, event):
        """Once the captioner has loaded."""
        page = self.open(Ticket(event.pk, "host", person=event.project.owner_id))
        until(page, "report", lambda report: report["ready"])
        return page

    def viewer(self, event):
        return self.open(Ticket(event.pk, "viewer", event.viewer_token))

    def typist(self, event, typist):
        return self.open(Ticket(event.pk, "typist", event.typist_token, typist.pk))


@pytest.fixture
def live(transactional_db, tmp_path):
    role = LiveRole(tmp_path)
    role.start()
    with role.pages:
        yield role
        role.kill()


@pytest.fixture
def event(project):
    return project.events.create(name="Talk", sound="none", chunk=1)


def until(page, kind, wanted=lambda _: True):
    deadline = time.monotonic() + 120
    while True:
        content = page.recv(max(deadline - time.monotonic(), 0))
        message = json.loads(content) if isinstance(content, str) else {"type": "sound"}
        if message["type"] == kind and wanted(message):
            return message


def close_code(page):
    with pytest.raises(ConnectionClosed) as closed:
        until(page, "nothing")
    return closed.value.rcvd.code


def started(event, page):
    lifecycle.start(event, None)
    until(page, "status", lambda message: message["status"] == "live")


def timed(text, first=0):
    return [[number, time.time(), word] for number, word in enumerate(text.split(), first)]


def send(page, words):
    page.send(json.dumps({"type": "words", "stream": "page", "words": words}))


def read(viewer, last_word, kinds=("fixed",)):
    words = []
    while last_word not in words:
        message = until(viewer, "captions")
        words[message["first"] :] = [w.strip().lower() for kind in kinds for w in message[kind]]
    return words


def test_a_kill_in_mid_event_loses_no_word_and_doubles_none(live, event):
    ann = lifecycle.join(event, guest(event.project, "ann"))
    started(event, live.host(event))
    page, opening = live.typist(event, ann), timed("good morning")
    send(page, opening)
    assert read(live.viewer(event), "morning") == ["good", "morning"]
    send(page, middle := timed("and welcome", 2))
    until(page, "saved", lambda receipt: receipt["through"] == 3)
    live.kill()

    closing = timed("to the meeting", 4)
    live.start()
    send(page := live.typist(event, ann), middle + closing)
    assert (
        " ".join(read(live.viewer(event), "meeting")) == "good morning and welcome to the meeting"
    )
    until(page, "saved", lambda receipt: receipt["through"] == 6)
    assert Typed.objects.count() == 7
    assert event.typists.get().seconds > 0
    assert urlopen(f"http://{live.address}/healthz").status == 200


def test_captions_do_not_wait_for_a_locked_database(live, event):
    ann = lifecycle.join(event, guest(event.project, "ann"))
    started(event, live.host(event))
    page, viewer = live.typist(event, ann), live.viewer(event)
    until(page, "status"), until(viewer, "status")
    with transaction.atomic():
        Event.objects.update(name="Held by a long job")
        send(page, timed("still here"))
        assert read(viewer, "here") == ["still", "here"]
        assert not Typed.objects.exists()
    assert until(page, "saved")["through"] == 1
    assert Typed.objects.count() == 2


@pytest.mark.one_database
def test_a_socket_does_only_what_its_ticket_allows(live, event):
    ann = lifecycle.join(event, guest(event.project, "ann"))
    host = live.host(event)
    started(event, host)
    assert close_code(live.open("no ticket")) == 4403
    assert close_code(live.open(Ticket(event.pk, "viewer", event.typist_token))) == 4403
    send(viewer := live.viewer(event), timed("heckle"))
    assert close_code(viewer) == 1008
    for nonsense in ("{", "[]", '{"type": "ping", "sent": NaN}', struct.pack("<d", 0) * 999):
        (page := live.typist(event, ann)).send(nonsense)
        assert close_code(page) == 1008

    send(page := live.typist(event, ann), [[0, 1e12, "nul\0\ud800"], *timed("pasted " * 200, 1)])
    until(page, "saved")
    assert Typed.objects.count() == 80
    assert Typed.objects.order_by("number").first().word == "nul"
    assert Typed.objects.order_by("time").last().time < 120

    lifecycle.revoke_link(event, None, "typist")
    assert close_code(page) == 4403
    event.project.memberships.all().delete()
    assert close_code(host) == 4403


@pytest.mark.one_database
def test_a_recording_plays_as_if_live_and_the_event_ends_with_it(live, project):
    with RECORDING.open("rb") as file:
        recording = project.recordings.create(name="talk", file=File(file, "talk.opus"))
    event = project.events.create(
        name="Replay", sound="recording", recording=recording, simulated=True
    )
    lifecycle.add_simulated_typing(event, [TypedWord("sim-1", 13.5, "goodbye")])
    host, viewer = live.host(event), live.viewer(event)
    until(host, "report", lambda report: report["recogniser"]["state"] == "listening")
    started(event, host)
    until(host, "sound")
    assert "house" not in read(viewer, "river", ["fixed", "provisional"])
    until(host, "status", lambda message: message["status"] == "ended")
    words = read(live.viewer(event), "goodbye")
    assert {"children", "bread", "window", "house"} < set(words)
    assert event.heard.count() > 20
    event.refresh_from_db()
    assert event.seconds > 11


def test_a_recording_is_played_with_a_tone_over_what_is_hidden(project):
    with RECORDING.open("rb") as file:
        recording = project.recordings.create(name="talk", file=File(file, "talk.opus"))
    hide_stretch(recording, 2, 3, "[name]", None)

    async def played():
        return np.concatenate([samples async for _, samples in play(recording, 0, lambda: 99)])

    sound, original = asyncio.run(played()), read_samples(RECORDING)
    assert (sound[:SAMPLE_RATE] == original[:SAMPLE_RATE]).all()
    power = np.abs(np.fft.rfft(sound[2 * SAMPLE_RATE : 3 * SAMPLE_RATE])) ** 2
    assert power[435:446].sum() > 0.95 * power.sum()


SCRIPT = "Welcome, ~Shivon. Rose paid $25 today. Thanks, Shivon and chevron/Siobhan again."


def speak(host, event, start, seconds):
    for at in range(start, start + seconds):
        samples = np.full(SAMPLE_RATE, at + 1, "<i2").tobytes()
        host.send(struct.pack("<d", event.started_at.timestamp() + at) + samples)


def mend(page, *corrections, stream="mending"):
    rows = [[number, time.time(), *one] for number, one in enumerate(corrections)]
    page.send(json.dumps({"type": "corrections", "stream": stream, "corrections": rows}))


def kept_sound(folder):
    return set(np.frombuffer(b"".join(path.read_bytes() for path in folder.rglob("*.pcm")), "<i2"))


class Reader:
    def __init__(self, page):
        self.page, self.words = page, []

    def sees(self, text):
        while "".join(self.words).split() != text.split():
            message = until(self.page, "captions")
            self.words[message["first"] :] = message["fixed"]
            assert "Rose" not in json.dumps(message)
        return message


@pytest.mark.one_database
def test_a_correction_holds_over_a_restart_and_goes_with_its_typist(
    transactional_db, project, tmp_path
):
    event = project.events.create(name="Talk", keeps_sound=True)
    ann = lifecycle.join(event, guest(project, "ann"))
    project.hidden_terms.create(text="Rose", tag="[name]")
    live = LiveRole(tmp_path, SCRIPT)
    with live.pages:
        live.start()
        live.pages.callback(live.kill)
        host = live.host(event)
        until(host, "report", lambda report: report["recogniser"]["state"] == "listening")
        Event.objects.update(started_at=timezone.now() - timedelta(seconds=30))
        event.refresh_from_db()
        until(host, "status", lambda message: message["status"] == "live")
        page, viewer = live.typist(event, ann), Reader(live.viewer(event))
        speak(host, event, 0, 1)
        details = Reader(page).sees("Welcome, Shivon. [name] paid")["details"]
        assert [doubtful for *_, doubtful in details] == [False, True, False, False]
        assert until(page, "turns")["task"] == "mend"

        mend(page, [*details[1][:2], "Shivon.", "Siobhan"], [0, 16, "all", ""], [0, 1e300, "", ""])
        assert [until(page, "dropped")["number"] for _ in range(2)] == [1, 2]
        viewer.sees("Welcome, Siobhan. [name] paid")
        report = until(host, "report", lambda report: report["names"])
        assert report["corrections"] == [{"name": "ann", "heard": "Shivon.", "text": "Siobhan"}]
        until(page, "saved")
        live.kill()

        live.script = SCRIPT.partition("paid")[2]
        live.start()
        host, page = live.host(event), live.typist(event, ann)
        mend(page, [*details[1][:2], "Shivon.", "Sent twice"])
        until(host, "report", lambda r: r["names"] and r["recogniser"]["state"] == "listening")
        speak(host, event, 0, 4)
        viewer = Reader(live.viewer(event))
        viewer.sees("Welcome, Siobhan. [name] paid $25 today. Thanks, Siobhan and Siobhan again.")
        mend(page, *[[0, 0.25, "Welcome,", "Welcome,"]] * 90, stream="flood")
        until(page, "saved", lambda receipt: receipt["stream"] == "flood")
        assert ann.corrections.count() == 81
        assert event.typists.get().seconds > 0

        lifecycle.remove_typist(ann, None)
        assert close_code(page) == close_code(live.typist(event, ann)) == 4410
        shown = viewer.sees(
            "Welcome, Shivon. [name] paid $25 today. Thanks, Shivon and Siobhan again."
        )
        assert shown["afresh"]
        until(host, "report", lambda report: not (report["names"] or report["takesGuests"]))
        wait_until(lambda: kept_sound(tmp_path) == {1, 2, 3, 4}, "each second to be kept")


@pytest.mark.one_database
def test_the_glossary_steers_a_model_that_is_chosen_before_the_start(
    transactional_db, project, tmp_path
):
    event = project.events.create(name="Talk")
    project.drafting_choices.create(language="en", name="off")
    WorkSettings.objects.create(project=project, glossary="Xarelto: a drug")
    live = LiveRole(tmp_path, "Take zarelto/Xarelto daily.")
    with live.pages:
        live.start()
        live.pages.callback(live.kill)
        host = live.host(event)
        assert until(host, "report")["recogniser"]["model"] == "sphinx"
        project.drafting_choices.all().delete()
        assert close_code(host) == TRY_AGAIN

        host = live.host(event)
        until(host, "report", lambda report: report["recogniser"]["state"] == "listening")
        Event.objects.update(started_at=timezone.now() - timedelta(seconds=30))
        event.refresh_from_db()
        until(host, "status", lambda message: message["status"] == "live")
        project.drafting_choices.create(language="en", name="off")  # Too late to matter.
        speak(host, event, 0, 1)
        Reader(live.viewer(event)).sees("Take Xarelto daily.")
        wait_until(event.heard.filter(word="Xarelto").exists, "the recogniser's own spelling")
