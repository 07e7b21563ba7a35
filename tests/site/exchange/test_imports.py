"""Import by upload: a preview, then all of it or nothing."""

import io
import zipfile

import pytest
from django.db import connection
from django.urls import reverse

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.exchange.imports import audio, bulk_insert, importer
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.apps.hits.counted_answers import counted
from crowdscribe.apps.hits.models import Assignment, Hit
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from testkit.site import RECORDING, run_jobs, upload

HEADER = "HITId,AssignmentId,WorkerId,AssignmentStatus,WorkTimeInSeconds,Input.url,Answer.t\n"
ONE, TWO = "https://example.org/talk+1.mp3", "https://example.org/two.mp3"
RESULTS = f"""{HEADER}H,1,W1,Approved,30,{ONE},bon jour
H,2,W2,Rejected,2,{ONE},buy <b>pills</b>
H,3,W3,Submitted,20,{ONE},bon jour
H,4,W2,Rejected,2,{TWO},buy pills
"""


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return upload("audio.zip", file.getvalue())


@pytest.fixture
def send(project, requester):
    project.language = "fr"  # No model serves it, so nothing is aligned.
    project.save()

    def preview(table=RESULTS, **files):
        files["table"] = upload("results.csv", table.encode())
        page = requester.post(reverse("import", args=["talks"]), files).url
        run_jobs()
        return page

    return preview


@pytest.fixture
def confirm(requester):
    def post(page):
        requester.post(f"{page}confirm/")
        run_jobs()
        return requester.get(page).text

    return post


def stored_files(settings):
    return sorted(path.parent.name for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())


def test_a_preview_changes_nothing_until_it_is_confirmed(
    project, requester, send, confirm, settings
):
    gold = upload("gold.csv", b"clip,text\ntalk 1,bonjour\n")
    page = send(audio=zipped({"set/talk 1.opus": RECORDING.read_bytes()}), gold=gold)
    shown = requester.get(page).text
    assert all(part in shown for part in ["Mechanical Turk", "bon jour", f"no file for {TWO}"])
    assert not project.clips.exists()
    assert "Imported." in confirm(page)
    clip = project.clips.exclude(audio="").get()
    assert (clip.name, clip.gold, clip.seconds > 5) == (ONE, "bonjour", True)
    assert list(Consensus.objects.values_list("text", "used")) == [("bon jour", 2)]
    assert list(Assignment.objects.order_by("pk").values_list("status", "work_seconds")) == [
        ("approved", 30),
        ("submitted", 20),
        ("rejected", 2),
        ("rejected", 2),
    ]
    assert not Hit.objects.filter(places__gt=0).exists()
    assert stored_files(settings) == ["clips"]
    assert project.audit_entries.get(action="imported").actor == "owner"


def test_a_later_copy_adds_only_what_is_new_and_brings_its_rejections(project, send, confirm):
    confirm(send())
    confirm(send(RESULTS.replace("Submitted", "Rejected") + f"H,5,W4,Submitted,9,{ONE},bon jour"))
    assert sorted(counted(project).values_list("transcriber__name", flat=True)) == ["W1", "W4"]
    assert Assignment.objects.count() == 5
    assert Hit.objects.values_list("answered", "wanted").get(clip__name=ONE) == (2, 2)


def test_a_url_finds_the_clip_that_was_uploaded_under_its_name(project, send, confirm):
    clip = project.clips.create(name="talk 1", language="fr")
    confirm(send())
    assert clip.assignments.count() == 3


def test_unknown_columns_can_be_chosen_on_the_page(project, requester, send, confirm):
    page = send("file;who;said\na;ana;bon jour\n")
    assert "no column is headed" in requester.get(page).text
    assert "once it has been read" in confirm(page)
    requester.post(page, {"clip": "file", "worker": "who", "text": "said"})
    run_jobs()
    confirm(page)
    assert Consensus.objects.get(clip__name="a").text == "bon jour"


def test_one_damaged_sound_imports_nothing(project, requester, send, confirm, settings):
    page = send(audio=zipped({"talk 1.opus": RECORDING.read_bytes(), "two.wav": b"not sound"}))
    assert "audio.zip/two.wav: it is damaged" in confirm(page)
    assert not project.clips.exists() and not project.transcribers.exists()
    requester.post(f"{page}discard/")
    assert stored_files(settings) == []


def test_discarding_a_running_import_deletes_the_sounds_that_it_had_stored(
    project, requester, send, confirm, settings, monkeypatch
):
    page, store = send(audio=zipped({"two.opus": RECORDING.read_bytes()})), audio.store_samples

    def store_then_discard(*arguments):
        requester.post(f"{page}discard/")
        return store(*arguments)

    monkeypatch.setattr(audio, "store_samples", store_then_discard)
    confirm(page)
    assert not project.clips.exists() and stored_files(settings) == []


def test_a_failure_at_the_last_step_leaves_no_row(project, send, confirm, monkeypatch):
    def refuse(*_):
        raise InputError("no gold today")

    monkeypatch.setattr(importer, "add_gold", refuse)
    assert "no gold today" in confirm(send(gold=upload("gold", b"clip,text\ntwo,deux")))
    assert not project.clips.exists() and not project.batches.exists()


def test_a_changed_answer_shows_in_the_preview(project, requester, send, confirm):
    confirm(send())
    page = requester.get(send(RESULTS.replace("bon jour", "bon soir"))).text
    assert "already has another answer" in page


def test_an_upload_needs_a_table(project, requester):
    assert "is required" in requester.post(reverse("import", args=["talks"])).text
    assert not project.imports.exists()


def test_postgresql_knows_a_large_imports_size_before_fusion_starts(
    project, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(bulk_insert, "ROWS_THAT_CHANGE_PLANS", 7)
    answers = [Answer(f"clip-{number}", "ana", "some words") for number in range(7)]
    with django_capture_on_commit_callbacks(execute=True):
        import_answers(project, answers, {}, "answers.tsv")
    assert Assignment.objects.count() == 7
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'hits_assignment'")
            assert cursor.fetchone() == (7,)
