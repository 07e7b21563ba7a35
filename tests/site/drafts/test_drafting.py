"""Who drafts, when, and what may replace a draft."""

import zipfile
from io import BytesIO

import pytest
from django.urls import reverse

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.corpus.drafts import choice, drafter, tasks, turns
from crowdscribe.apps.corpus.drafts.store import mark_shown, store_drafts
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.corpus.speech_models import neural_folders
from crowdscribe.apps.corpus.speech_models.choice import BUNDLED, base_models
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, load
from crowdscribe.apps.jobs import run as runs
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.engines.registry import PARAKEET, WHISPER, drafting_model
from crowdscribe.errors import InputError
from crowdscribe.formats import draft
from testkit.site import body, queued, run_jobs, spoken_clips
from testkit.toy_engine import use_toy_engine


def texts():
    return list(Draft.objects.order_by("pk").values_list("text", flat=True))


def draft_of(clip, text, **origin):
    return Draft.of(clip, draft.Draft.of_text(text), **origin)


def test_a_new_recording_is_drafted_unasked_on_the_model_queue(recording, project, requester):
    assert texts() == ["She did not buy twelve pears."] * 3
    assert {job.queue for job in project.jobs.filter(kind__startswith="corpus.draft")} == {"model"}
    assert Draft.objects.first().revision == load(ModelFiles("toy", "en")).fingerprint
    assert "Drafted" in requester.get(reverse("recordings", args=["talks"])).text


def test_with_drafting_off_only_the_button_drafts(machine, project, requester, uploaded):
    form = {"language": "en", "name": "off"}
    requester.post(reverse("choose-drafter", args=["talks"]), form)
    recording = uploaded()
    assert texts() == [] and recording.machine_job is None
    requester.post(reverse("transcribe-recording", args=["talks", recording.pk]))
    run_jobs()
    assert len(texts()) == 3


def test_what_may_replace_a_draft(project):
    own, brought, shown = clips = spoken_clips(project)
    store_drafts(project, [draft_of(own, "old"), draft_of(shown, "old")])
    store_drafts(project, [draft_of(brought, "old", file_name="a.srt")])
    Draft.objects.update(likelihoods={"old": [0, 0]})
    mark_shown(project.clips.filter(pk=shown.pk))
    stored = store_drafts(project, [draft_of(clip, "machine") for clip in clips])
    assert texts() == ["machine", "old", "old"] and [one.pk for one in stored] == [own.pk]
    assert Draft.objects.get(pk=own.pk).likelihoods == {}
    store_drafts(project, [draft_of(clip, "brought", file_name="b.srt") for clip in clips])
    assert texts() == ["brought", "brought", "old"]


def test_drafting_again_replaces_only_another_models_drafts(recording, project):
    first, second, _ = recording.clips.order_by("pk")
    Draft.objects.filter(pk=first.pk).update(text="older model", revision="other")
    Draft.objects.filter(pk=second.pk).update(text="same model")
    tasks.start_drafting(project, recording, asked=True)
    run_jobs()
    assert texts()[:2] == ["She did not buy twelve pears.", "same model"]


def test_a_lane_gives_way_after_each_turn_and_keeps_what_it_drafted(machine, project, monkeypatch):
    monkeypatch.setattr(tasks, "warmed_up", lambda recogniser: 0)
    spoken_clips(project)
    job = tasks.start_drafting(project, None, asked=False)
    execute(job.pk)
    shares = []
    for drafted in (1, 2, 3):
        execute(queued().get(kind="corpus.draft_lane").pk)
        job.refresh_from_db()
        assert len(texts()) == drafted
        shares.append(job.share_done())
    assert shares == pytest.approx([1 / 3, 2 / 3, 1])


def test_lanes_share_out_every_clip_once(machine, project):
    sound = spoken_clips(project)[0].audio
    for number in range(5 * turns.LANES):
        project.clips.create(name=str(number), language="en", end=1, audio=sound)
    job = tasks.start_drafting(project, None, asked=False)
    run_jobs()
    assert job.children.count() == turns.LANES
    fusions = project.jobs.filter(kind="reliability.fuse_drafts")
    fused = [pk for one in fusions for pk in one.arguments["clip_ids"]]
    assert sorted(fused) == sorted(project.clips.values_list("pk", flat=True))


def test_the_default_is_the_best_for_the_language_unless_the_site_says(project, settings):
    settings.DRAFTING_MODEL = ""
    names = [choice.drafter_for(project, code).name for code in ("es", "ja")]
    assert names == [PARAKEET, WHISPER] and choice.drafter_for(project, "mixed") is None
    settings.DRAFTING_MODEL = "openai/whisper-tiny"
    assert choice.drafter_for(project, "es").name == "openai/whisper-tiny"
    choice.choose(project, "en", "openai/whisper-small", project.owner)
    assert choice.drafter_for(project, "en").name == "openai/whisper-small"
    settings.DRAFTING_MODEL = "off"
    assert choice.drafter_for(project, "en") is None
    assert choice.drafter_for(project, "en", asked=True).is_sphinx


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("someone/large-model", "Only an administrator"),
        ("/srv/models/whisper", "name on the Hugging Face hub"),
        ("openai/whisper-../x", "name on the Hugging Face hub"),
        ("", "name on the Hugging Face hub"),
    ],
)
def test_a_requester_cannot_have_the_site_fetch_just_anything(project, settings, name, cause):
    settings.DRAFTING_MODEL = ""
    with pytest.raises(InputError, match=cause):
        choice.choose(project, "en", name, project.owner)
    choice.choose(project, "en", "someone/large-model", User.objects.create_superuser("admin"))
    assert choice.chosen_name(project, "en") == "someone/large-model"


def test_a_download_shows_its_size_and_a_failed_one_can_be_tried_again(
    machine, project, requester, uploaded, settings, monkeypatch
):
    settings.DRAFTING_MODEL, page, seen = "", reverse("recordings", args=["talks"]), []

    def offline(*_):
        raise InputError("it could not be downloaded")

    def online(name, language, progress, revision):
        progress(1024**3, 2 * 1024**3)
        seen.append(requester.get(page).text)
        return load(ModelFiles("toy", language))

    monkeypatch.setattr(runs, "SECONDS_BETWEEN_REPORTS", 0)
    monkeypatch.setattr(drafter, "drafting_model", offline)
    recording = uploaded()
    assert recording.clips.count() == 3 and texts() == []
    assert "crowdscribe register-model FOLDER --language en" in requester.get(page).text
    monkeypatch.setattr(drafter, "drafting_model", online)
    requester.post(reverse("retry-job", args=["talks", recording.machine_job_id]))
    run_jobs()
    assert f"Downloading {PARAKEET}: 1.0\xa0GB of 2.0\xa0GB" in seen[0]
    assert set(Draft.objects.values_list("model", flat=True)) == {PARAKEET}


@pytest.mark.slow
@pytest.mark.one_database
def test_a_registered_folder_drafts_and_leaves_sphinx_its_work(project, requester, settings):
    settings.DRAFTING_MODEL = "sphinx"
    folder = drafting_model("openai/whisper-tiny", "en").folder
    stored = neural_folders.register_neural(project, folder, "en")
    clip = spoken_clips(project)[0]
    project.clips.exclude(pk=clip.pk).delete()
    tasks.start_drafting(project, None, asked=False)
    run_jobs()
    assert clip.draft.model == stored.name and len(clip.draft.text.split()) > 4
    assert base_models(project)["en"] == BUNDLED
    archive = body(requester.get(reverse("download-model", args=["talks", stored.pk])))
    assert "model.safetensors" in zipfile.ZipFile(BytesIO(archive)).namelist()


def test_a_new_glossary_reaches_the_consensus_at_once_and_the_drafts_when_asked(
    project, requester, uploaded, machine, monkeypatch
):
    use_toy_engine(monkeypatch, lambda model, clip: "He takes ~Zarelto.")
    recording = uploaded()
    form = {"glossary": "Xarelto: a drug", "entry_clips": 1, "entry_max_wer": 20}
    requester.post(reverse("work-settings", args=["talks"]), form)
    run_jobs()
    assert set(project.clips.values_list("consensus__readable", flat=True)) == {"He takes Xarelto."}
    assert texts() == ["He takes Zarelto."] * 3
    tasks.start_drafting(project, recording, asked=True)
    run_jobs()
    assert texts() == ["He takes Xarelto."] * 3
