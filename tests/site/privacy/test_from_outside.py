"""Everything that a transcriber, a researcher or an export can get is searched for a name.

New routes, operations and formats join by themselves. The test recording says "a bag of green
apples", and Apples serves as the name.
"""

import gzip
import io
import re
import zipfile
from collections import defaultdict
from functools import cache

import pytest
from django.db import transaction
from django.test import Client
from pocketsphinx import Decoder

from crowdscribe.apps.accounts.models import Role, User
from crowdscribe.apps.api import root
from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.corpus.drafts.store import store_drafts
from crowdscribe.apps.corpus.gold import set_gold
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.corpus.recordings import rename_recording
from crowdscribe.apps.corpus.speakers import give_clips_to
from crowdscribe.apps.exchange import transfers
from crowdscribe.apps.exchange.exports.request import CONTENTS, ExportRequest
from crowdscribe.apps.hits.models import Assignment, Visit, WorkSettings
from crowdscribe.apps.privacy import hiding
from crowdscribe.apps.review import decisions
from crowdscribe.audio.files import read_samples
from crowdscribe.errors import InputError
from crowdscribe.formats import draft
from crowdscribe.formats.draft import DraftWord
from crowdscribe.formats.writers.catalogue import FORMATS
from crowdscribe.platform import urls
from testkit.furnished_project import TEXTS, furnish
from testkit.site import run_jobs
from testkit.toy_engine import use_toy_engine
from tests.site.routes import PROJECT_RULES, address, named_rows

NAME = re.compile(rb"apples", re.IGNORECASE)
SOUND = re.compile(rb"ID3|fLaC|RIFF|OggS|\xff[\xe0-\xff]|....ftyp|\x1aE\xdf\xa3", re.DOTALL)

pytestmark = [pytest.mark.slow, pytest.mark.one_database]


@cache
def stock_sphinx():
    return Decoder(fwdflat=False, bestpath=False, maxhmmpf=1500, loglevel="FATAL")


@cache
def recognised(samples):
    decoder = stock_sphinx()
    decoder.reinit_feat()
    decoder.start_utt()
    decoder.process_raw(samples, full_utt=True)
    decoder.end_utt()
    words = (
        DraftWord(one.word.partition("(")[0], one.start_frame / 100, one.end_frame / 100)
        for one in decoder.seg() or ()
    )
    return draft.Draft(tuple(word for word in words if word.text[0].isalpha()))


@cache
def heard_in(sound):
    return recognised(read_samples(io.BytesIO(sound), "sound", allow_silence=True).tobytes()).text


def unpacked(content):
    """Every file inside it, however deep. A DOCX's words may be split between its elements."""
    if content.startswith(b"\x1f\x8b"):
        yield from unpacked(gzip.decompress(content))
    elif content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield name.encode()
                yield from unpacked(archive.read(name))
    else:
        yield content
        if content.startswith(b"<?xml"):
            yield re.sub(rb"<[^>]*>", b"", content)


class Crawl:
    def __init__(self, project, as_user, with_token):
        self.project, self.with_token = project, with_token
        self.researcher = User.objects.get(username="researcher")
        recruit = Client()
        recruit.get(Visit.objects.get().get_absolute_url())
        self.clients = [
            as_user(User.objects.get(username="ana")),
            recruit,
            as_user(self.researcher),
        ]

    def rows(self):
        """Each kind's rows, where they hold speech, and otherwise one of them."""
        project = self.project
        spoken = {
            "assignment": Assignment.objects.all(),
            "clip": project.clips.all(),
            "export": project.exports.all(),
            "model": project.speech_models.all(),
            "transcriber": project.transcribers.all(),
        }
        return {kind: list(spoken.get(kind, [row])) for kind, row in named_rows(project).items()}

    def search(self, where, get, path):
        with transaction.atomic():
            reply = get(path)
            content = b"".join(reply.streaming_content) if reply.streaming else reply.content
            transaction.set_rollback(True)
        assert reply.status_code < 500
        for part in [str(reply.headers).encode(), *unpacked(content)]:
            if SOUND.match(part):
                self.sounds[part].add(where)
            elif NAME.search(part):
                self.written.add(where)
            elif b"[name]" in part:
                self.tagged.add(where)

    def pages(self):
        for pattern in urls.project_patterns:
            admitted, kind = PROJECT_RULES[pattern.name]  # test_access.py sees the others refused.
            clients = self.clients[:2] * ("transcriber" in admitted)
            clients += self.clients[2:] * ("researcher" in admitted)
            for row in self.known[kind] if kind else [None]:
                for client in clients:
                    self.search(pattern.name, client.get, address(pattern, "talks", {kind: row}))

    def operations(self):
        get = self.with_token(self.researcher).client.get
        for template, methods in root.schema()["paths"].items():
            if "get" in methods:
                paths = [template.replace("{slug}", "talks").replace("{table}", "results")]
                for kind in re.findall(r"\{(\w+)_id\}", template):
                    ids = [str(row.pk) for row in self.known.get(kind, [])] or ["1"]
                    paths = [path.replace(f"{{{kind}_id}}", pk) for path in paths for pk in ids]
                for path in paths:
                    self.search(methods["get"]["operationId"], get, path)

    def exports(self, contents):
        for name, content in ((name, content) for name in FORMATS for content in contents):
            try:
                wanted = ExportRequest(name, content, with_unchecked=True)
                export = transfers.start_export(self.project, self.researcher, wanted)
            except InputError:
                continue
            run_jobs()
            export = self.project.exports.get(pk=export.pk)
            assert export.state == "done"
            self.search(
                f"{name} export", self.clients[2].get, f"/projects/talks/export/{export.pk}/file/"
            )

    def leaks(self, contents=CONTENTS):
        """Where the name is written, and where it is heard."""
        self.written, self.tagged, self.sounds = set(), set(), defaultdict(set)
        self.exports(contents)
        self.known = self.rows()
        self.pages()
        self.operations()
        heard = [where for sound, where in self.sounds.items() if "apples" in heard_in(sound)]
        return self.written, set().union(*heard)


def test_a_hidden_name_reaches_nobody_but_a_requester(project, as_user, with_token, monkeypatch):
    use_toy_engine(monkeypatch)
    furnish(project)
    clips = list(project.clips.order_by("start"))
    Draft.objects.all().delete()
    heard = [recognised(load_samples(str(clip.audio)).tobytes()) for clip in clips]
    store_drafts(project, [Draft.of(*pair) for pair in zip(clips, heard, strict=True)])
    set_gold(clips[1], TEXTS[1])
    rename_recording(project.recordings.get(), "Visit of Mrs Apples", None)
    give_clips_to(clips[1:], "Mrs Apples")
    project.name = "Apples study"
    project.save()
    for named in (project.events, project.experiments, project.speech_models, project.batches):
        named.update(name="For Mrs Apples")
    project.imports.update(table_name="apples.csv", audio_name="apples.zip")
    WorkSettings.objects.update(glossary="Apples: the patient")
    waiting = Assignment.objects.filter(transcriber__name="ana", status="submitted")
    decisions.reject(waiting.latest("pk").pk, "It is spelled Apples.")
    run_jobs()
    crawl = Crawl(project, as_user, with_token)
    assert project.memberships.get(user=crawl.researcher).role == Role.RESEARCHER

    written, heard = crawl.leaks(["consensus"])
    assert written >= {
        "answer",
        "earnings",
        "clip",
        "get_draft",
        "experiment-data",
        "download-model",
    }
    assert written >= {f"{name} export" for name in FORMATS}
    assert heard >= {"assignment-audio", "excerpt-audio", "get_clip_audio", "kaldi export"}

    hiding.add_terms(project, [("Apples", "[name]")], project.owner)
    run_jobs()
    assert not project.exports.exists()
    assert crawl.leaks() == (set(), set())
    assert crawl.tagged >= {f"{name} export" for name in ("tsv", "txt", "docx", "srt", "json")}
    assert any("fresh bread" in heard_in(sound) for sound in crawl.sounds)
    original = with_token(project.owner)("get", f"clips/{clips[1].pk}/original/audio")
    assert "apples" in heard_in(original.content)
