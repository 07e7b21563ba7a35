"""A table that meets what an earlier one left: decisions, audio, and the anonymised."""

import io
import threading

import numpy as np
import pytest
from django.urls import reverse

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.erasure.transcribers import anonymise
from crowdscribe.apps.exchange import transfers
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.apps.exchange.imports.audio import sound_alike
from crowdscribe.apps.exchange.imports.importer import Importer, project_to_fill
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.recruiting.transcribers import start_visit
from crowdscribe.apps.review import decisions
from crowdscribe.audio.files import SAMPLE_RATE, flac_bytes, playback_bytes, read_samples
from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answer_table
from testkit.site import RECORDING, counters, in_threads, run_jobs, upload
from tests.site.erasure.test_erasure import places_that_hold
from tests.site.exchange.test_imports import HEADER, ONE, RESULTS, confirm, send, zipped  # noqa: F401

SPEECH = read_samples(RECORDING)
FIRST, SECOND = SPEECH[: 3 * SAMPLE_RATE], SPEECH[3 * SAMPLE_RATE : 6 * SAMPLE_RATE]


@pytest.fixture
def bring(send, confirm):  # noqa: F811
    return lambda *table, **files: confirm(send(*table, **files))


def statuses():
    rows = Assignment.objects.filter(clip__name=ONE)
    return dict(rows.values_list("transcriber__name", "status"))


def test_the_same_file_does_not_bring_back_an_anonymised_worker(project, bring, send):  # noqa: F811
    results = RESULTS.replace("W3", "A3XK9ZQ")
    bring(results)
    anonymise(worker := project.transcribers.get(name="A3XK9ZQ"), None)
    before = list(Assignment.objects.order_by("pk").values())
    send(results)
    assert "A3XK9ZQ" not in str(project.imports.latest("pk").summary)
    transfers.remove_import(project.imports.latest("pk"))
    bring(results)
    assert list(Assignment.objects.order_by("pk").values()) == before
    assert Consensus.objects.get().used == 2
    bring(results + "H,9,A3XK9ZQ,Submitted,9,three,encore\n")
    assert worker.assignments.count() == 2
    assert places_that_hold("A3XK9ZQ") == set()


def test_later_decisions_are_applied_and_the_rest_are_named(bring):
    bring(RESULTS + f"H,5,W4,Submitted,9,{ONE},bon jour\n")
    decisions.reject(Assignment.objects.get(transcriber__name="W4").pk, "Copied.")
    later = RESULTS.replace("W1,Approved", "W1,Rejected").replace("W3,Submitted", "W3,Approved")
    later = later.replace("H,2,W2,Rejected", "H,2,W2,Approved")
    page = bring(later + f"H,5,W4,Approved,9,{ONE},bon jour\n")
    assert statuses() == {"W1": "approved", "W2": "approved", "W3": "approved", "W4": "rejected"}
    assert "2 answers from an earlier import took the decision" in page
    assert f"W1 on {ONE} stays approved" in page and f"W4 on {ONE} stays rejected" in page
    assert counters()[0] == (3, 0, 3) and Consensus.objects.get().used == 3
    bring()  # The first copy again undoes nothing.
    assert statuses()["W2"] == statuses()["W3"] == "approved"


def test_a_later_file_of_rejections_alone_is_applied(bring):
    bring()
    bring(f"{HEADER}H,3,W3,Rejected,20,{ONE},bon jour\n")
    assert statuses()["W3"] == "rejected"


def test_other_audio_under_a_known_name_is_refused_in_the_preview(project, requester, send, bring):  # noqa: F811
    bring("clip,worker,text\n001,ana,un\n", audio=zipped({"001.flac": flac_bytes(FIRST)}))
    table = "clip,worker,text\n001,bo,deux\n"
    page = requester.get(send(table, audio=zipped({"001.flac": flac_bytes(SECOND)}))).text
    assert "already has different audio" in page and Assignment.objects.count() == 1
    assert "Imported." in bring(table, audio=zipped({"001.mp3": playback_bytes(FIRST)}))
    assert project.clips.get().assignments.count() == 2


def test_a_sound_is_the_same_in_another_codec_and_not_with_another_ending():
    assert sound_alike(SPEECH, read_samples(io.BytesIO(playback_bytes(SPEECH)), "mp3"))
    assert sound_alike(FIRST, np.concatenate([np.zeros(1100, FIRST.dtype), FIRST // 2]))
    ending = SAMPLE_RATE
    assert not sound_alike(FIRST, np.concatenate([FIRST[:-ending], SECOND[ending : 2 * ending]]))
    assert not sound_alike(FIRST, np.zeros_like(FIRST))
    assert not sound_alike(FIRST, SPEECH)


def test_gold_finds_a_clip_that_is_named_by_its_url(project, requester, bring):
    bring()
    gold = upload("gold.csv", b"clip,text\ntalk 1,bonjour\ntwo.mp3,deux\n")
    requester.post(reverse("upload-gold", args=["talks"]), {"table": gold})
    assert sorted(project.clips.values_list("gold", flat=True)) == ["bonjour", "deux"]


def test_a_job_that_ends_while_its_page_is_made_does_not_look_failed(project):
    transfers.start_import(project, project.owner, {"table": upload("r.csv", RESULTS.encode())})
    transfers.start_export(project, project.owner, ExportRequest("tsv"))
    read_before = project.imports.get(), project.exports.get()
    run_jobs()
    assert [transfer.state for transfer in read_before] == ["reading", "working"]
    assert (project.imports.get().state, project.exports.get().state) == ("ready", "done")


@pytest.mark.django_db(transaction=True)
def test_two_imports_at_once_make_one_project_and_count_each_answer_once(tmp_path):
    (tmp_path / "results.csv").write_text(RESULTS)
    table, both_have_read = read_answer_table(tmp_path / "results.csv"), threading.Barrier(2)

    def new_answers(_):
        both_have_read.wait(30)
        with project_to_fill("Both", "fr", None) as project:
            importer = Importer(project, table, None, None)
            both_have_read.wait(30)
            importer.store(None, lambda done: None)
        return importer.outcome["new_rows"], importer.outcome["new_clips"]

    assert sorted(in_threads(new_answers, [1, 2])) == [(0, 0), (4, 2)]
    assert Project.objects.count() == 1


def test_a_bare_name_stands_for_one_address_only(project, bring):
    for clip, worker in [("001", "A"), *zip(["a", "b", "a"], "BCB", strict=True)]:
        address = clip if clip == "001" else f"https://x.example/{clip}/001.wav"
        bring(f"clip,worker,text\n{address},{worker},bonjour\n")
    assert set(Assignment.objects.values_list("clip__name", "transcriber__name")) == {
        ("001", "A"),
        ("001", "B"),
        ("https://x.example/b/001.wav", "C"),
    }


def test_an_anonymised_worker_is_known_in_another_case_and_by_a_link(project, bring):
    bring("clip,worker,text\n001,A3XK9ZQ,bonjour\n")
    anonymise(project.transcribers.get(), None)
    bring("clip,worker,text\n001,a3xk9zq,bonjour\n002,other,salut\n")
    assert Assignment.objects.count() == 2 and places_that_hold("a3xk9zq") == set()
    with pytest.raises(InputError, match="cannot work in it again"):
        start_visit(project.public_links.create(name="Study"), "A3XK9ZQ")
