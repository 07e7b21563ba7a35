from io import BytesIO

import pytest
from django.urls import reverse

from crowdscribe.apps.exchange.exports.exporter import Exporter
from crowdscribe.apps.exchange.exports.request import ExportRequest
from testkit.long_recording import conversation
from testkit.site import rows_of
from testkit.toy_engine import use_toy_engine


class Editor:
    """What the page's scripts ask of the site."""

    def __init__(self, client, recording):
        self.client, self.recording = client, recording

    def get(self, name, **query):
        return self.client.get(reverse(name, args=["talks", self.recording.pk]), query)

    def lines(self):
        windows = self.get("recording-lines").json()["windows"]
        return [line for window in windows for line in window["lines"]]

    def texts(self):
        return [line["text"] for line in self.lines()]

    def marks(self, line):
        return self.get("recording-marks", clips=line["id"]).json()["marks"][0]

    def doubts(self, line):
        marks = self.marks(line)
        return [marks["text"][one["start"] : one["end"]] for one in marks["doubts"]]

    def ask(self, change, **values):
        address = reverse("edit-recording", args=["talks", self.recording.pk, change])
        return self.client.post(address, values, content_type="application/json").json()

    def do(self, change, **values):
        reply = self.ask(change, **values)
        assert "done" in reply, reply
        return reply["done"]

    def save(self, line, text, **more):
        typed = {"clip_id": line["id"], "base": line["text"], "text": text, **more}
        return self.do("save", texts=[typed])[0]

    def mend(self, line, old, new, **more):
        return self.save(line, line["text"].replace(old, new), **more)

    def split(self, line, before):
        return self.do("split", **self.seen(line), position=line["text"].index(before))

    def join(self, *lines):
        return self.do("join", clips=[self.seen(line) for line in lines])

    def exported(self, file_format="tsv"):
        file, request = BytesIO(), ExportRequest(file_format, "consensus")
        Exporter(self.recording.project, request).write(file, lambda share: None)
        return rows_of(file.getvalue())

    def undoing(self, recut):
        return {
            "clips": [self.seen(line) for line in recut["new"]],
            "back": [line["id"] for line in recut["old"]],
        }

    @staticmethod
    def seen(line):
        return {"clip_id": line["id"], "text": line["text"]}


@pytest.fixture
def editor_of(project, requester, monkeypatch):
    use_toy_engine(monkeypatch)

    def make(name="Visit", client=requester, recording=None, **options):
        return Editor(client, recording or conversation(project, name, **options))

    return make


@pytest.fixture
def editor(editor_of):
    return editor_of()
