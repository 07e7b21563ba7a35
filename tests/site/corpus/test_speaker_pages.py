from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.apps.corpus.speakers import give_clips_to, new_speakers
from crowdscribe.apps.demo.recordings import MATERIAL
from crowdscribe.apps.experiments.plan import PRESETS
from crowdscribe.apps.hits.models import Report
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.apps.review.queue import open_reports
from testkit.site import QUESTIONNAIRE, launched, run_jobs, text_clips, transcriber, upload


def at(name, *arguments):
    return reverse(name, args=["talks", *arguments])


def names(project):
    return list(project.clips.order_by("pk").values_list("speaker__name", flat=True))


@pytest.fixture
def clips(project):
    clips = text_clips(project, 3)
    for clip, speaker in zip(clips, new_speakers(project, 3), strict=True):
        give_clips_to([clip], speaker.name)
    return clips


@pytest.mark.slow
@pytest.mark.one_database
def test_an_upload_gets_speakers_who_are_no_other_recordings(project, requester):
    assert requester.get(at("recordings")).context["form"]["cutting"].initial == "speakers"
    visit = upload("Margaret.opus", (MATERIAL / "synthetic-visit.opus").read_bytes())
    requester.post(at("upload"), {"files": visit, "cutting": "speakers"})
    run_jobs()
    spoken = names(project)
    turns = [name for name, before in zip(spoken, [None, *spoken], strict=False) if name != before]
    assert turns == ["Speaker 1", "Speaker 2"] * 6
    requester.post(at("upload"), {"files": upload("b.opus"), "cutting": "speakers", "speakers": 1})
    run_jobs()
    assert names(project)[len(spoken) :] == ["Speaker 3"] * 3
    cards = requester.get(at("speakers"), {"recording": "Margaret"}).context["cards"]
    assert [card["speaker"].name for card in cards] == ["Speaker 1", "Speaker 2"]
    assert all(clip.speaker == card["speaker"] for card in cards for clip in card["samples"])


@pytest.mark.parametrize(("drafting", "queue"), [("sphinx", "model"), ("off", "long")])
def test_speakers_are_found_on_a_queue_that_has_a_worker(project, settings, drafting, queue):
    settings.DRAFTING_MODEL = drafting
    execute(add_recording(project, upload("a.opus"), "speakers").job_id)
    assert project.jobs.get(kind="corpus.find_speakers").queue == queue


def test_a_bad_count_uploads_nothing(project, requester):
    data = {"files": upload("a.opus"), "cutting": "speakers", "speakers": 21}
    assert "The number of speakers" in requester.post(at("upload"), data, follow=True).text
    assert not project.recordings.exists()


def test_speakers_are_named_and_merged_and_experiments_follow(project, requester, clips):
    plan = PRESETS["standard"].plan.to_json() | {"speakers": ["Speaker 1", "Speaker 3"]}
    experiment = project.experiments.create(settings=plan)
    first, second, third = (at("change-speaker", clip.speaker_id) for clip in clips)
    page = requester.post(first, {"name": " <b>Dr.\n Ruiz "}, follow=True).text
    assert "&lt;b&gt;Dr. Ruiz" in page and "<b>Dr" not in page
    for data in ({"name": "<b>Dr. Ruiz"}, {"name": " "}, {"name": "x" * 256}, {"into": "x"}):
        requester.post(second, data)
    requester.post(second, {"into": clips[1].speaker_id})
    assert names(project) == ["<b>Dr. Ruiz", "Speaker 2", "Speaker 3"]
    requester.post(third, {"into": clips[0].speaker_id})
    assert names(project) == ["<b>Dr. Ruiz", "Speaker 2", "<b>Dr. Ruiz"]
    assert project.speakers.count() == 2
    experiment.refresh_from_db()
    assert experiment.plan.speakers == ["<b>Dr. Ruiz"]


def test_a_transcriber_reports_the_speaker_with_an_answer_and_sees_no_name(
    project, requester, as_user, clips
):
    give_clips_to(clips[:1], "Margaret")
    launched(project, clips[:1], each=2)
    for name, problem in (("ana", "wrong-speaker"), ("bo", "several-speakers")):
        turn = assignments.claim(worker := transcriber(project, name))
        client, address = as_user(worker.user), at("answer", turn.pk)
        page = client.get(address).text
        assert f"voice {clips[0].speaker_id}." in page and "Margaret" not in page
        answer = QUESTIONNAIRE | {"text": "oui", "language": "other"}
        client.post(address, answer | {"speaker_problem": problem})
        turn.refresh_from_db()
        assert (turn.status, turn.report.problem) == ("submitted", problem)
    assert 'value="several-speakers" selected' in client.get(address).text
    client.post(address, answer | {"amend": ""})
    assert [report.problem for report in open_reports(project)] == ["wrong-speaker"]
    assert "Now Margaret" in requester.get(at("reports")).text
    requester.post(at("settle-reports", clips[0].pk), {"give": "", "speaker": "Speaker 2"})
    assert names(project) == ["Speaker 2", "Speaker 2", "Speaker 3"]
    assert not open_reports(project) and not project.speakers.filter(name="Margaret")


def test_only_a_real_change_settles_a_report_of_the_wrong_speaker(project, clips):
    launched(project, clips[:1], each=1)
    turn = assignments.claim(transcriber(project, "ana"))
    assignments.skip(turn, Report(problem="wrong-speaker"))
    give_clips_to(clips[:1], "Speaker 1")
    assert open_reports(project)
    give_clips_to(clips[:1], None)
    assert not open_reports(project) and names(project)[0] is None


def test_channels_that_were_named_after_their_file_get_numbers(project, clips):
    for name, speaker, channel in (("ana-ch1-0001", "ana-ch1", 0), ("ana-ch2-0001", "Bo", 1)):
        give_clips_to([project.clips.create(name=name, channel=channel)], speaker)
    experiment = project.experiments.create(settings={"speakers": ["ana-ch1"]})
    migration = import_module("crowdscribe.apps.experiments.migrations.0004_numbered_channels")
    migration.number_channels(apps, None)
    experiment.refresh_from_db()
    assert names(project)[3:] == ["Speaker 4", "Bo"]
    assert experiment.settings["speakers"] == ["Speaker 4"]


def test_a_clips_page_calls_its_speaker_by_their_name(requester, clips):
    give_clips_to(clips[1:2], "Ana")
    assert "French · <bdi>Speaker 1</bdi>" in requester.get(at("clip", clips[0].pk)).text
    assert "French · <bdi>Ana</bdi>" in requester.get(at("clip", clips[1].pk)).text
