import io
import zipfile
from collections import Counter
from dataclasses import replace

import jiwer
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from pocketsphinx import Decoder

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.clip_audio import sound_name
from crowdscribe.apps.corpus.models import StoredModel
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.apps.experiments import lifecycle, tasks
from crowdscribe.apps.experiments.dataset import freeze, read_json, thaw, write_json
from crowdscribe.apps.experiments.plan import Plan, System
from crowdscribe.apps.experiments.splits import split
from crowdscribe.apps.experiments.steps.training_text import Source, TrainingText
from crowdscribe.apps.experiments.steps.tuning import lowest
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.formats.answer import Answer
from crowdscribe.text.normalise import spoken_form
from testkit.site import SENTENCES, body, queued, rows_of, run_jobs, spoken_clips, upload
from testkit.toy_engine import use_toy_engine

WEIGHTED = System("weighted", "per-phone")


@pytest.fixture
def answered(project):
    spoken_clips(project)
    answers = [
        Answer(row["clip"], worker, text, confidence=confidence)
        for row in SENTENCES
        for worker, confidence, text in [
            ("a", 3, row["text"]),
            ("b", 2, row["text"]),
            ("c", 1, "well " + row["text"].rsplit(" ", 2)[0]),
        ]
    ]
    import_answers(project, answers, {}, "answers")
    return project


@pytest.fixture
def toy_engine(monkeypatch):
    use_toy_engine(monkeypatch)


def run(project, *systems, **options):
    experiment = lifecycle.start(project, "Trial", Plan(list(systems), **options), None)
    run_jobs()
    experiment = project.experiments.get(pk=experiment.pk)
    assert experiment.job.error == ""
    return experiment


def models_of(experiment):
    return [model.parts for model in StoredModel.objects.filter(results__experiment=experiment)]


@given(st.integers(3, 400), st.integers(0, 99))
def test_the_split_is_70_15_15_whatever_the_order(count, seed):
    clips = [f"clip{n}" for n in range(count)]
    parts = split({clip: clip for clip in clips}, seed, "clip")
    sizes = Counter(parts.values())
    assert len(sizes) == 3
    assert abs(sizes["test"] - 0.15 * count) < 1 and sizes["dev"] == sizes["test"]
    assert parts == split({clip: clip for clip in reversed(clips)}, seed, "clip")


@given(st.lists(st.integers(1, 50), min_size=3, max_size=12), st.integers(0, 99))
def test_a_split_by_speaker_keeps_each_in_one_part(sizes, seed):
    speaker_of = {f"{s}-{n}": f"s{s}" for s, size in enumerate(sizes) for n in range(size)}
    parts = split(speaker_of, seed, "speaker")
    assert len({(speaker_of[clip], part) for clip, part in parts.items()}) == len(sizes)
    assert set(parts.values()) == {"train", "dev", "test"}


def test_a_flat_tuning_curve_keeps_the_projects_value():
    assert lowest([5.0] * 11, 0.32) == 0.3
    assert lowest([5.0] * 10 + [4.9], 0.32) == 1


@pytest.mark.one_database
def test_the_table_agrees_with_jiwer_and_the_model_loads_in_pocketsphinx(
    answered, requester, tmp_path
):
    experiment = run(answered, System("rover", "per-phone"), WEIGHTED)
    page = requester.get(experiment.get_absolute_url())
    assert "scored against the plain ROVER consensus" in page.text
    tables = {
        name: rows_of(body(requester.get(f"{experiment.get_absolute_url()}{name}.csv")), "excel")
        for name in page.context["tables"]
    }
    assert [row["system"] for row in tables["results"]] == ["baseline", "rover", "weighted"]
    for result, clip in zip(tables["results"], tables["clips"], strict=True):
        expected = 100 * jiwer.wer(clip["reference"], spoken_form(clip["hypothesis"]))
        assert float(result["wer"]) == pytest.approx(expected, abs=0.01)
    model = experiment.results.last().speech_models.get()
    archive = zipfile.ZipFile(
        io.BytesIO(body(requester.get(reverse("download-model", args=["talks", model.pk]))))
    )
    archive.extractall(tmp_path)
    assert "Decoder(hmm=" in (tmp_path / "README.txt").read_text()
    decoder = Decoder(
        hmm=str(tmp_path / "model/acoustic"), dict=str(tmp_path / "model/words.dict"), lm=None
    )
    assert decoder.lookup_word("hello")


def test_nothing_from_gold_dev_or_test_reaches_the_models(answered, toy_engine):
    plan = {"language_model": "paper"}
    systems = WEIGHTED, System("best", "per-phone")
    first = run(answered, *systems, **plan)
    parts = {sample.part: sample.id for sample in thaw(first.data).samples}
    held_out = Assignment.objects.exclude(clip=parts["train"])
    held_out.filter(transcriber__name__in="ab").update(text="quite different words", confidence=1)
    answered.clips.update(gold="entirely other gold")
    answered.cached_results.all().delete()
    second = run(answered, *systems, **plan)
    assert models_of(second) == models_of(first)
    assert lifecycle.reference_used(second) == "gold"
    Assignment.objects.filter(clip=parts["train"]).update(text="a changed training answer")
    assert models_of(run(answered, WEIGHTED))[0]["changes"] != models_of(first)[1]["changes"]


def test_a_correction_is_the_best_transcript_of_a_training_clip(answered, toy_engine):
    refresh().enqueue(answered)
    run_jobs()
    Consensus.objects.update(corrected=True, readable="Put right, by 2 people.")
    plan = Plan([System("best", "best")])
    text = TrainingText(answered, thaw(freeze(answered, plan)), plan)
    (best,), (rover,) = (text.clips(Source(name, 0.5, 0.5, True)) for name in ("best", "rover"))
    assert (best.words, best.confidences) == (["put", "right", "by", "two", "people"], [1] * 5)
    assert text.sentences() == [best.words]
    assert "people" not in rover.words
    assert [bool(s.correction) for s in text.dataset.samples].count(True) == 1


@pytest.mark.parametrize("toy", [True, pytest.param(False, marks=pytest.mark.one_database)])
def test_a_repeat_gives_the_same_models_in_any_order_of_work(answered, monkeypatch, owner, toy):
    systems = [System("best", "best")]
    if toy:
        use_toy_engine(monkeypatch)
        systems += [WEIGHTED, System("random", "global")]
    first = run(answered, *systems, seed=4)
    Assignment.objects.update(text="answers have changed since")
    answered.cached_results.all().delete()
    again = lifecycle.repeat(first, owner)
    while job := queued().last():
        execute(job.pk)
    again.refresh_from_db()
    assert len(models_of(first)) == len(systems)
    assert models_of(again) == models_of(first)
    assert lifecycle.table(again) == lifecycle.table(first)


@pytest.mark.parametrize(
    ("better_on", "test_clips", "verdict"),
    [
        ([], 8, "Adaptation did not help"),
        (["dev"], 8, "Adaptation did not help"),
        (["test"], 8, "Adaptation did not help"),
        (["dev", "test"], 1, "that may be chance"),
        (["dev", "test"], 8, "and is recommended"),
    ],
)
def test_a_model_is_recommended_only_if_the_test_bears_out_its_win_on_dev(
    answered, monkeypatch, requester, better_on, test_clips, verdict
):
    def hear(model, clip):
        sound = sound_name(answered, clip)
        return said[sound] if bool(model.speech) == (part_of[sound] in better_on) else "wrong"

    use_toy_engine(monkeypatch, hear)
    plan = Plan([WEIGHTED])
    samples = lifecycle.split_samples(answered, plan)
    part_of = {sample.sound: sample.part for sample in samples}
    content = read_json(freeze(answered, plan))
    test = next(sample for sample in content["samples"] if sample["part"] == "test")
    content["samples"] += [test | {"name": f"copy {n}"} for n in range(test_clips - 1)]
    monkeypatch.setattr(tasks, "freeze", lambda project, _: write_json(project, content))
    said = {
        clip.audio.name: row["text"]
        for clip, row in zip(answered.clips.order_by("pk"), SENTENCES, strict=True)
    }
    experiment = run(answered, WEIGHTED)
    assert bool(experiment.recommended()) == (verdict == "and is recommended")
    assert verdict in requester.get(experiment.get_absolute_url()).text


@pytest.mark.parametrize("tuning", ["gold", "decoding"])
def test_tuning_draws_both_curves(answered, toy_engine, requester, tuning):
    for row in SENTENCES:
        answered.clips.filter(name=row["clip"]).update(gold=row["text"])
    experiment = run(answered, WEIGHTED, tuning=tuning, curve=True)
    curves = experiment.findings["tuning"]
    assert [len(curves[name]) for name in ("alpha_curve", "beta_curve")] == [11, 11]
    assert dict(curves["beta_curve"])[0.6] == dict(curves["alpha_curve"])[curves["alpha"]]
    assert requester.get(experiment.get_absolute_url()).text.count('class="plot"') == 3


def test_each_training_speaker_gets_a_model(answered, toy_engine):
    for clip in answered.clips.all():
        clip.speaker = answered.speakers.create(name=f"voice of {clip.name}")
        clip.save()
    experiment = run(answered, WEIGHTED, per_speaker=True)
    [trained] = thaw(experiment.data).part("train")
    assert experiment.results.last().speech_models.get().name.endswith(trained.speaker)


@pytest.mark.one_database
def test_a_model_at_work_transcribes_new_recordings(answered, requester):
    model = run(answered, WEIGHTED).results.last().speech_models.get()
    requester.post(reverse("put-to-work", args=["talks", model.pk]))
    requester.post(
        reverse("upload", args=["talks"]), {"files": upload("new.opus"), "cutting": "pauses"}
    )
    run_jobs()
    assert answered.jobs.get(kind="corpus.draft_lane").arguments["by"]["parts"] == model.parts
    heard = rows_of(body(requester.get(reverse("download", args=["talks", "machine", "tsv"]))))
    said = [spoken_form(row["text"]) for row in SENTENCES]
    assert jiwer.wer(said, [row["text"] for row in heard]) < 0.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"systems": ["gold"]}, "No training clip has gold"),
        ({"tuning": "gold"}, "No dev clip has gold"),
        ({"split_by": "speaker"}, "at least 3 speakers"),
        ({"split_by": "speaker", "per_speaker": "on"}, "needs a split by clip"),
        ({"systems": ["rover"], "tuning": "decoding"}, "Only weighted ROVER"),
        ({"language": "es"}, "no speech model for Spanish"),
    ],
)
def test_the_form_refuses_what_cannot_be_done(answered, requester, changes, message):
    answered.other_languages = ["es"]
    answered.save()
    form = replace(Plan([]), systems=["weighted"]).to_json() | {"name": "Trial", "start": ""}
    url = reverse("new-experiment", args=["talks"])
    assert message in requester.post(url, form | changes).text
    assert not answered.experiments.exists()
    assert requester.post(url, form).url == answered.experiments.get().get_absolute_url()


def test_the_form_opens_with_an_earlier_experiments_settings(answered, requester):
    plan = Plan([System("rover", "global")], seed=7, least_confidence=1)
    earlier = lifecycle.start(answered, "Too strict", plan, None)
    page = requester.get(reverse("new-experiment", args=["talks"]), {"like": earlier.pk})
    initial = page.context["form"].initial
    assert (initial["systems"], initial["seed"]) == (["rover-global"], 7)


@pytest.mark.parametrize("transcripts", ["best", "rover", "random"])
def test_a_clip_with_a_gap_is_not_adapted_on(answered, transcripts):
    plan = Plan([WEIGHTED])
    dataset = thaw(freeze(answered, plan))
    (clip,) = dataset.part("train")
    own = dataset.answers_to([clip])
    gapped = [replace(answer, clip="gap", text=f"[inaudible] {answer.text}") for answer in own]
    samples = [*dataset.samples, clip._replace(name="gap", sound="other")]
    text = TrainingText(answered, replace(dataset, samples=samples, answers=own + gapped), plan)
    assert [one.sound for one in text.clips(Source(transcripts, 0.6, 0.1))] == [clip.sound]
