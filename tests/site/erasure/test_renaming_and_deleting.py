"""Experiments, recordings and imported clips, after they have been made."""

from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from crowdscribe.apps.common.storage import files_under
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.dataset import freeze, thaw
from crowdscribe.apps.experiments.deletion import FOLDERS
from crowdscribe.apps.experiments.plan import Plan
from crowdscribe.apps.experiments.steps.training_text import TrainingText
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.formats.answer import Answer
from testkit.site import SENTENCES, queued, run_jobs, spoken_clips, upload
from testkit.toy_engine import use_toy_engine
from tests.site.experiments.test_experiments import WEIGHTED, models_of, run

DELETE_IMPORTED = "/projects/talks/recordings/imported/delete/"


@pytest.fixture
def answered(project, monkeypatch):
    use_toy_engine(monkeypatch)
    spoken_clips(project)
    answers = [Answer(row["clip"], worker, row["text"]) for row in SENTENCES for worker in "ab"]
    import_answers(project, answers, {}, "answers")
    return project


def page(name, row):
    return reverse(name, args=["talks", row.pk])


def files_of_experiments(project):
    return {name for folder in FOLDERS for name in files_under(project.file_name(folder))}


def test_a_deleted_experiment_takes_only_the_files_that_no_other_has(answered, requester, owner):
    first = run(answered, WEIGHTED)
    again = lifecycle.repeat(first, owner)
    run_jobs()
    [model] = models_of(first)
    requester.post(page("put-to-work", first.results.last().speech_models.get()))
    assert "is at work" in requester.get(page("delete-experiment", first)).text
    requester.post(page("delete-experiment", first))
    run_jobs()
    assert files_of_experiments(answered) == {again.data, model["changes"]}
    assert [model.at_work for model in answered.speech_models.all()] == [False]
    assert lifecycle.next_name(answered) == "Experiment 2"
    requester.post(page("delete-experiment", again))
    run_jobs()
    assert files_of_experiments(answered) == set()
    assert models_of(run(answered, WEIGHTED)) == [model]  # No cached result names a lost file.
    assert model["changes"] in files_of_experiments(answered)


def test_a_cancelled_experiment_can_be_resumed_after_another_is_deleted(answered, requester):
    other = run(answered, WEIGHTED, seed=1)
    paused = lifecycle.start(answered, "Paused", Plan([WEIGHTED]), None)
    while not answered.jobs.filter(parent=paused.job, kind="adaptation.train").exists():
        execute(queued().first().pk)
    requester.post(page("cancel-experiment", paused))
    requester.post(page("delete-experiment", other))
    run_jobs()
    requester.post(page("retry-job", paused.job))
    run_jobs()
    assert len(models_of(paused)) == 1


def test_renaming_an_experiment_renames_its_models(answered, requester):
    experiment = run(answered, WEIGHTED)
    assert requester.post(page("rename-experiment", experiment), {"name": " "}).status_code == 200
    requester.post(page("rename-experiment", experiment), {"name": "Wards"})
    assert answered.experiments.get().name == "Wards"
    assert answered.speech_models.get().name == f"Wards: {WEIGHTED.label}"


def test_repeating_after_a_deletion_is_refused_in_plain_words(answered, requester):
    experiment = run(answered, WEIGHTED)
    requester.post(f"{DELETE_IMPORTED}?name=sentence-2", {"count": 1})
    run_jobs()
    refusal = requester.post(page("repeat-experiment", experiment), follow=True)
    assert "The audio of 1 of this experiment&#x27;s 3 clips has been deleted" in refusal.text
    assert answered.experiments.count() == 1


def test_the_training_audio_is_what_least_confidence_leaves(answered, requester):
    for clip in list(answered.clips.all()):
        name = f"{clip.name} disputed"
        answered.clips.create(name=name, language="en", end=clip.seconds, audio=clip.audio)
        texts = {"a": "one red hen", "b": "two blue ducks here", "c": "no"}
        import_answers(answered, [Answer(name, *answer) for answer in texts.items()], {}, "more")
    refresh().enqueue(answered)
    run_jobs()
    plan = Plan([WEIGHTED])
    fused = TrainingText(answered, thaw(freeze(answered, plan)), plan).consensus("best")
    confidences = [one.confidence for one in fused.values()]
    experiment = run(answered, WEIGHTED, least_confidence=(min(confidences) + max(confidences)) / 2)
    kept = [
        name for name, one in fused.items() if one.confidence >= experiment.plan.least_confidence
    ]
    used = sum(clip.seconds for clip in answered.clips.filter(name__in=kept))
    assert experiment.findings["training_seconds"] == pytest.approx(used)
    assert used < experiment.findings["parts"]["train"]["seconds"]
    form = experiment.settings | {"name": "Again", "systems": ["weighted"]}
    forecast = requester.post(reverse("new-experiment", args=["talks"]), form).context["forecast"]
    assert forecast["parts"][0][2] == pytest.approx(used)
    # As the first release stored it.
    del experiment.findings["training_seconds"]
    experiment.save()
    experiment.results.exclude(system="baseline").update(recommended=True)
    migration = import_module("crowdscribe.apps.experiments.migrations.0002_evidence")
    migration.note_training_audio(apps, None)
    migration.ask_for_evidence(apps, None)
    stored = answered.experiments.get()
    assert stored.findings["training_seconds"] == pytest.approx(used)
    assert stored.recommended() is None


def test_a_renamed_recording_keeps_its_clips_names_and_its_experiments(project, requester):
    talk = add_recording(project, upload("talk.opus"), Cutting.PAUSES)
    add_recording(project, upload("other.opus"), Cutting.WHOLE)
    run_jobs()
    project.experiments.create(settings=Plan([WEIGHTED], recordings=["talk"]).to_json())
    for name, refusal in {"other": "already has", "../x": "that a file could have"}.items():
        assert refusal in requester.post(page("rename-recording", talk), {"name": name}).text
    requester.post(page("rename-recording", talk), {"name": "Lunes"})
    assert project.experiments.get().plan.recordings == ["Lunes"]
    assert project.clips.get(name="talk-0001").recording.name == "Lunes"
    assert add_recording(project, upload("talk.ogg"), Cutting.PAUSES).name == "talk (2)"


def test_imported_clips_go_with_their_answers_and_sounds_and_others_stay(answered, requester):
    recording = add_recording(answered, upload("sentence.opus"), Cutting.WHOLE)
    run_jobs()
    assert "No such clips" in requester.get(DELETE_IMPORTED, {"starting_with": "Sent"}).text
    assert "have changed" in requester.post(DELETE_IMPORTED, {"count": 2}).text
    requester.post(f"{DELETE_IMPORTED}?starting_with=sentence-1", {"count": 1})
    assert answered.clips.count() == 3
    requester.post(DELETE_IMPORTED, {"count": 2})
    run_jobs()
    kept = answered.clips.get()
    assert kept.recording == recording and not answered.batches.exists()
    assert list(files_under(answered.file_name("clips"))) == [kept.audio.name]
