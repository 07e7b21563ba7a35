import gzip
import json
from decimal import Decimal

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection
from django.test import Client

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import AuditEntry, Project, User
from crowdscribe.apps.common.storage import files_under, read_file
from crowdscribe.apps.consensus import tasks as fusion_tasks
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.clip_audio import load_samples, store_samples
from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.apps.erasure.recordings import delete_recording
from crowdscribe.apps.erasure.transcribers import anonymise
from crowdscribe.apps.experiments.dataset import thaw
from crowdscribe.apps.hits.batches.budget import committed
from crowdscribe.apps.hits.models import Visit
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.apps.review import decisions
from crowdscribe.apps.review.pay.balances import balances
from crowdscribe.apps.review.pay.payouts import make_payout
from crowdscribe.audio.files import read_samples
from crowdscribe.errors import InputError
from testkit.furnished_project import MARKETPLACE_ID, TEXTS, furnish
from testkit.site import (
    RECORDING,
    answer,
    launched,
    queued,
    run_jobs,
    text_clips,
    transcriber,
    upload,
)
from testkit.toy_engine import use_toy_engine


@pytest.fixture
def furnished(project, monkeypatch):
    use_toy_engine(monkeypatch)
    furnish(project)


def places_that_hold(text):
    """Every table and every file is searched, whatever a later version adds."""
    found = set()
    for model in apps.get_models():
        if text.lower() in json.dumps(list(model._base_manager.values()), default=str).lower():
            found.add(model._meta.label)
    for name in files_under(""):
        content = gzip.decompress(read_file(name)) if name.endswith(".gz") else read_file(name)
        if text.lower().encode() in content.lower():
            found.add(name)
    return found


def cut(project, name="talk.opus"):
    recording = add_recording(project, upload(name), Cutting.PAUSES)
    run_jobs()
    recording.refresh_from_db()
    return recording


def test_a_launched_recording_goes_with_every_copy_and_people_keep_their_pay(
    project, furnished, requester
):
    longest = max(TEXTS[2].split(), key=len).strip(".,")
    assert len(places_that_hold(longest)) >= 4
    before = balances(project)
    page = f"/projects/talks/recordings/{project.recordings.get().pk}/remove/"
    assert "$0.25" in requester.get(page).text  # Two of Ana's answers await review.
    requester.post(page, {"experiments": "on"})
    run_jobs()
    assert list(files_under("")) == []
    assert places_that_hold(longest) == set()
    after = balances(project)
    for pk, balance in before.items():
        assert (after[pk].earned, after[pk].paid) == (
            balance.earned + balance.pending,
            balance.paid,
        )
        assert after[pk].seconds == pytest.approx(balance.seconds)
    assert committed(project) == sum(balance.earned for balance in after.values())
    lines = make_payout(project, "csv", None).lines.values_list("transcriber__name", "cents")
    assert dict(lines) == {"ana": 25, "guest": 25}
    for name in ("", "batches/", "pay/", "transcribers/", "statistics/", "clips/", "review/"):
        assert requester.get(f"/projects/talks/{name}").status_code == 200


def test_whoever_is_typing_is_paid_and_an_appeal_must_be_answered_first(project):
    recording = cut(project)
    launched(project, recording.clips.all(), reward=Decimal("0.1"))
    typing, refused = transcriber(project, "typing"), answer(transcriber(project, "refused"))
    assignments.hold_next(assignments.claim(typing))
    decisions.reject(refused.pk, "No.", None)
    refused.refresh_from_db()
    decisions.appeal(refused, "Why?")
    with pytest.raises(InputError, match="appealed"):
        delete_recording(recording, None)
    decisions.uphold_rejection(refused.pk, "It was another clip.", None)
    delete_recording(recording, None)
    assert list(project.ledger.values_list("transcriber", "mills")) == [(typing.pk, 100)]


def test_files_that_another_recording_shares_stay(project):
    first, second = cut(project), cut(project, "same sound.opus")
    delete_recording(first, None)
    run_jobs()
    assert default_storage.exists(second.file.name)
    assert [len(load_samples(clip.audio.name)) > 0 for clip in second.clips.all()] == [True] * 3


def test_deleting_waits_for_a_cutting_that_may_be_storing_the_same_sounds(project):
    delete_recording(cut(project), None)
    files = set(files_under(""))
    add_recording(project, upload("talk.opus"), Cutting.PAUSES)
    execute(queued().get(kind="erasure.delete_audio").pk)
    run_jobs()
    assert set(files_under("")) == files


def test_a_recording_deleted_in_the_middle_of_its_cutting_leaves_no_sound(project):
    recording = add_recording(project, upload("talk.opus"), Cutting.PAUSES)
    store_samples(project, read_samples(RECORDING)[:16000])
    delete_recording(recording, None)
    run_jobs()
    assert list(files_under("")) == []


def test_a_project_goes_with_all_its_rows_and_files_and_takes_nothing_of_another(
    project, furnished, requester
):
    other = create_project(Project(name="Other"), project.owner)
    cut(other, "other.opus")
    kept = set(files_under(other.file_name()))
    visit, page = Visit.objects.get().get_absolute_url(), "/projects/talks/settings/delete/"
    assert "not the project" in requester.post(page, {"name": "talk", "settled": "on"}).text
    assert "still owed" in requester.post(page, {"name": "Talks"}).text
    requester.post(page, {"name": "Talks", "settled": "on"})
    assert requester.get("/projects/talks/").status_code == Client().get(visit).status_code == 404
    assert list(project.owner.projects()) == [other]
    run_jobs()
    assert set(files_under("")) == kept
    assert not Project.everything.filter(pk=project.pk).exists()
    assert places_that_hold(MARKETPLACE_ID) == set()
    assert other.clips.count() == 3
    assert AuditEntry.objects.get(action="deleted a project").actor == "owner"


def test_an_anonymised_worker_is_named_nowhere_and_their_answers_stay(
    project, furnished, requester
):
    recruit = project.transcribers.get(external_id=MARKETPLACE_ID)
    visit, before = Visit.objects.get().get_absolute_url(), balances(project)[recruit.pk]
    assert len(places_that_hold(MARKETPLACE_ID)) >= 7
    requester.post(f"/projects/talks/transcribers/{recruit.pk}/anonymise/")
    run_jobs()
    recruit.refresh_from_db()
    assert places_that_hold(MARKETPLACE_ID) == set()
    assert list(recruit.assignments.order_by("pk").values_list("text", flat=True)) == TEXTS
    assert balances(project)[recruit.pk] == before
    assert {a.worker for a in thaw(project.experiments.get().data).answers} == {"ana", recruit.name}
    assert Client().get(visit).status_code == 404


def test_a_worker_is_anonymised_only_once_they_are_paid(project):
    launched(project, cut(project).clips.all())
    ana = transcriber(project, "ana")
    given, held = answer(ana), assignments.claim(ana)
    with pytest.raises(InputError, match="await review"):
        anonymise(ana, None)
    decisions.approve(given.pk)
    with pytest.raises(InputError, match=r"owed \$0.05"):
        anonymise(ana, None)
    make_payout(project, "csv", None)
    anonymise(ana, None)
    assert User.objects.get(username="ana").role_in(project) is None
    assert project.batches.get().hits.get(pk=held.hit_id).places == 3


def test_a_recording_deleted_while_its_clip_is_being_fused_crashes_no_job(project, monkeypatch):
    recording, fuse = project.recordings.create(name="talk"), fusion_tasks.fuse_clips
    launched(project, text_clips(project, 1), each=1)
    project.clips.update(recording=recording)
    answer(transcriber(project, "ana"))

    def delete_then_fuse(*arguments):
        delete_recording(recording, None)
        return fuse(*arguments)

    monkeypatch.setattr(fusion_tasks, "fuse_clips", delete_then_fuse)
    run_jobs()
    assert not Consensus.objects.exists() and project.ledger.get().mills == 50


@pytest.mark.one_database
def test_sqlites_planner_keeps_no_sample_values_to_outlast_an_erasure(project):
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE accounts_project")
        tables = cursor.execute("SELECT name FROM sqlite_master WHERE name LIKE 'sqlite_stat_'")
        kept = [cursor.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables.fetchall()]
    assert any(kept) and project.slug not in repr(kept)
