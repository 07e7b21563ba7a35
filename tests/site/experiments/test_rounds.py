"""Fine-tuning on the site, with a toy model that says "grain" for "green" until it is taught."""

import io
import json
import zipfile
from dataclasses import replace
from decimal import Decimal

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.apps.common.storage import files_under
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.store import stored_history
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.clip_audio import store_samples
from crowdscribe.apps.corpus.drafts import choice
from crowdscribe.apps.corpus.drafts.redrafting import put_to_work
from crowdscribe.apps.corpus.drafts.tasks import start_drafting
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.corpus.speech_models.choice import working_models
from crowdscribe.apps.erasure.recordings import delete_clips
from crowdscribe.apps.exchange.imports.answer_rows import add_to_batch
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.dataset import chosen_clips, thaw
from crowdscribe.apps.experiments.deletion import delete_experiment
from crowdscribe.apps.experiments.fine_tuning import model_jobs
from crowdscribe.apps.experiments.fine_tuning.rounds import rounds_of
from crowdscribe.apps.experiments.plan import PRESETS
from crowdscribe.apps.experiments.splits import extend_split
from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.jobs.lifecycle import execute, retry
from crowdscribe.apps.privacy.models import PrivacySettings
from crowdscribe.apps.privacy.signals import more_hidden
from crowdscribe.apps.spending.audits import latest_audit
from crowdscribe.apps.spending.launch_form import BatchForm
from crowdscribe.apps.spending.quotes import Outlook
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.reviewing.doubts import Kind
from testkit.site import body, queued, rows_of, run_jobs
from testkit.toy_engine import use_toy_engine
from testkit.toy_tuning import STEPS, sound_of, use_toy_tuning

SAID = "we bought some green apples today"
ROUND = PRESETS["round"].plan


@pytest.fixture(autouse=True)
def toy(monkeypatch, settings, tmp_path):
    use_toy_engine(monkeypatch)
    use_toy_tuning(monkeypatch, settings, tmp_path)


def add_clips(project, numbers, text=SAID, **terms):
    """Drafted, and with `text` typed blind by three people at 5 cents each."""
    for number in numbers:
        sound = store_samples(project, sound_of(number))
        project.clips.create(name=str(number), language="en", end=1, audio=sound)
    if text:
        batch = project.batches.create(
            name="Typed", reward=Decimal("0.05"), answer_budget=3 * len(numbers), **terms
        )
        add_to_batch(batch, [Answer(str(n), who, text) for n in numbers for who in "abc"])
    start_drafting(project, None, asked=False)
    refresh().enqueue(project)
    run_jobs()


def finished(project, plan=ROUND):
    experiment = lifecycle.start(project, lifecycle.next_name(project), plan, None)
    run_jobs()
    experiment = project.experiments.get(pk=experiment.pk)
    assert experiment.job.error == ""
    return experiment


def part(experiment, name):
    return {sample.name for sample in thaw(experiment.data).part(name)}


def scratch(project):
    return list(files_under(project.file_name(".training")))


@given(st.lists(st.tuples(st.integers(3, 60), st.integers(0, 9)), min_size=2, max_size=4))
def test_clips_keep_their_parts_as_rounds_grow_and_only_judges_are_held_out(rounds):
    parts, count = {}, 0
    for more, seed in rounds:
        count += more
        clips = {str(n): str(n) for n in range(count)}
        judges = {clip for clip in clips if int(clip) % 3 != 2}
        now = extend_split(clips, judges, parts, seed)
        assert parts.items() <= now.items() and set(now.values()) == {"train", "dev", "test"}
        assert {clip for clip in now if now[clip] != "train"} <= judges
        assert list(now.values()).count("test") <= 0.15 * count + 1
        parts = now


@pytest.mark.one_database
def test_the_page_fine_tunes_by_default_and_compares_every_kind_of_text(project, requester, owner):
    add_clips(project, range(40))
    project.clips.filter(name__regex="[05]$").update(gold=SAID)
    url = reverse("new-experiment", args=["talks"])
    form = requester.get(url).context["form"].initial
    assert "Parakeet" in requester.post(url, form).text
    address = requester.post(url, form | {"start": ""}).url
    run_jobs()
    table = rows_of(body(requester.get(f"{address}results.csv")), "excel")
    assert {row["system"]: float(row["wer"]) for row in table} == {
        **dict.fromkeys(["baseline", "drafts"], 16.67),
        **dict.fromkeys(["random", "rover", "weighted", "best", "gold"], 0),
    }
    page, experiment = requester.get(address).text, project.experiments.get()
    assert "people&#x27;s blind answers" in page and page.count("Base kept") == 1
    assert page.count('class="plot"') == 3 and len(experiment.findings["curve"]) == 5
    assert requester.get(f"{address}clips/best/").status_code == 200
    model = experiment.results.get(system="best").speech_models.get()
    download = body(requester.get(reverse("download-model", args=["talks", model.pk])))
    taught = json.loads(zipfile.ZipFile(io.BytesIO(download)).read("adapter_model.safetensors"))
    assert set(taught) == part(experiment, "train") and not scratch(project)
    project.cached_results.all().delete()
    again = lifecycle.repeat(experiment, owner)
    run_jobs()
    assert lifecycle.table(again) == lifecycle.table(experiment)
    assert [row.experiment for row in rounds_of(project)["rows"]] == [None, again]
    assert "toy/neural" in requester.get(reverse("experiments", args=["talks"])).text


@pytest.mark.one_database
def test_a_crowd_that_is_worse_than_the_model_leaves_the_base(project, requester):
    add_clips(project, range(6))
    Consensus.objects.update(corrected=True, readable=SAID.replace("green", "grain"))
    experiment = finished(project, replace(ROUND, systems=PRESETS["neural"].plan.systems[1:2]))
    page = requester.get(experiment.get_absolute_url()).text
    assert "The base model is kept" in page and "made it worse" in page
    assert lifecycle.reference_used(experiment, "dev") == "people's corrections"
    assert not project.speech_models.exists()
    table = lifecycle.table(experiment)
    assert [(row["wer"], row["base_kept"]) for row in table] == [(0, None), (0, True)]


def test_drafts_gaps_and_hidden_clips_are_neither_taught_nor_judges(project):
    add_clips(project, range(10), text=None)
    with pytest.raises(InputError, match="need gold, a correction or blind answers"):
        finished(project)
    Consensus.objects.update(checked=True)  # as by reviewers, who started from the draft
    add_clips(project, range(10, 20))
    add_clips(project, [20], "we bought [inaudible] apples today")
    Consensus.objects.filter(clip__name__regex="^.$").update(checked=True)
    Consensus.objects.filter(clip__name="20").update(readable="we bought [inaudible]")
    project.clips.filter(name="19").update(awaits_hiding=True)
    experiment = finished(project)
    assert part(experiment, "dev") | part(experiment, "test") < set(map(str, range(10, 19)))
    assert set(range(10)) < set(STEPS) and not {19, 20} & set(STEPS)


def test_a_model_at_work_drafts_again_and_leaves_less_to_buy(project, requester):
    add_clips(project, range(40), purpose=Batch.Purpose.AUDIT)
    add_clips(project, range(40, 50), text=None)

    def outlook():
        found = Outlook(BatchForm(project, Kind.CORRECT, None).terms())
        errors = sum(found.standings[pk].errors for pk in unchecked)
        return errors, stored_history(project).trust.machine_wer, latest_audit(project).estimate.wer

    unchecked = list(Consensus.objects.filter(checked=False).values_list("pk", flat=True))
    before, sphinx, experiment = outlook(), working_models(project), finished(project)
    model = experiment.recommended().speech_models.get()
    requester.post(reverse("put-to-work", args=["talks", model.pk]))
    run_jobs()
    old = set(Draft.objects.filter(text__contains="grain").values_list("clip__name", flat=True))
    assert old == part(experiment, "train") and len(unchecked) == 10
    assert all(now < then / 2 for now, then in zip(outlook(), before, strict=True))
    assert choice.drafter_for(project, "en").parts == model.parts
    assert working_models(project) == sphinx
    assert "Go back to the base model" in requester.get(reverse("models", args=["talks"])).text
    delete_experiment(experiment, None)
    run_jobs()
    assert not Draft.objects.filter(text__contains="green").exists()
    assert outlook() == pytest.approx(before, rel=0.1)


@pytest.mark.one_database
def test_rounds_share_their_test_clips_and_none_trains_on_them(project, requester, owner):
    add_clips(project, range(40))
    first = finished(project)
    put_to_work(first.recommended().speech_models.get(), True)
    old = project.clips.get(name=min(part(first, "test")))
    add_clips(project, range(40, 60))
    project.clips.get(name="59").stands_for.add(old)  # as a recut does
    project.clips.filter(pk=old.pk).update(replaced=True)
    assert old not in chosen_clips(project, PRESETS["standard"].plan)
    second = finished(project, replace(ROUND, seed=5))
    assert part(second, "test") > (part(first, "test") - {old.name}) | {"59"}
    assert not (part(first, "test") | part(second, "test")) & set(map(str, STEPS))
    assert "Keep the model at work" in requester.get(second.get_absolute_url()).text
    rounds = requester.get(reverse("project", args=["talks"])).context["rounds"]
    assert rounds["wers"] == [(0, pytest.approx(100 / 6)), (1, 0), (2, 0)]
    assert rounds["spent"] == [(0, 0), (1, 6), (2, 9)]
    choice.choose(project, "en", "openai/whisper-small", owner)
    assert choice.drafter_for(project, "en").name == "openai/whisper-small"


@pytest.mark.one_database
def test_the_rounds_follow_a_model_that_was_put_to_work_unrecommended(project):
    def wers():
        return [round(wer) for _, wer in rounds_of(project)["wers"]]

    add_clips(project, range(30))  # Its few test clips could all be better by chance.
    assert not finished(project).recommended() and wers() == [17, 17]
    put_to_work(project.speech_models.get(), True)
    assert wers() == [17, 0]
    finished(project)
    assert wers() == [17, 0, 0]


@pytest.mark.one_database
def test_speech_keeps_its_part_when_a_cut_is_undone(project):
    add_clips(project, range(12))
    recording = project.recordings.create(name="talk")
    for number in range(12):
        project.clips.filter(name=number).update(recording=recording, start=number, end=number + 1)
    first = finished(project)
    (tested, *_), (taught, *_) = (sorted(part(first, name)) for name in ("test", "train"))
    for number, old in [(20, tested), (21, taught)]:
        add_clips(project, [number])  # Nothing but its place ties it to the old clip.
        place = {"recording": recording, "start": int(old), "end": int(old) + 1}
        project.clips.filter(name=number).update(**place)
        project.clips.filter(name=old).update(replaced=True)
    for seed in range(4):
        samples = lifecycle.samples_for(project, replace(ROUND, seed=seed))
        parts = {sample.name: sample.part for sample in samples}
        assert (parts["20"], parts["21"]) == ("test", "train")


@pytest.fixture
def under_way(project, monkeypatch):
    """Each turn is one step, and three have been taken."""
    monkeypatch.setattr(model_jobs, "turn_after", lambda *_: 0)
    add_clips(project, range(8))
    experiment = lifecycle.start(project, "Slow", ROUND, None)
    while len(STEPS) < 3:
        execute(queued().first().pk)
    assert queued().get().queue == "model" and len(scratch(project)) == 4
    return experiment


def test_training_gives_way_shows_its_curves_and_goes_on_after_a_stop(
    project, under_way, requester
):
    page = requester.get(under_way.get_absolute_url())
    assert len(page.context["training"]["losses"]) == 3 and page.text.count('class="plot"') == 2
    requester.post(reverse("cancel-experiment", args=["talks", under_way.pk]))
    run_jobs()
    assert len(scratch(project)) == 1  # the checkpoint
    retry(under_way.job)
    run_jobs()
    under_way.refresh_from_db()
    assert sorted(map(str, STEPS)) == sorted(part(under_way, "train"))
    assert under_way.findings and not scratch(project)


@pytest.mark.one_database
@pytest.mark.parametrize("loss", ["hidden", "erased", "deleted"])
def test_what_training_keeps_goes_with_its_speech(project, under_way, loss):
    clips = project.clips.filter(name=str(STEPS[0]))
    lifecycle.cancel(under_way)
    run_jobs()
    if loss == "hidden":
        PrivacySettings.objects.create(project=project)
        clips.update(awaits_hiding=True)
        more_hidden.send(None, project=project)
    elif loss == "erased":
        delete_clips(project, clips, "a clip", experiments=False)
    else:
        delete_experiment(under_way, None)
    run_jobs()
    assert not scratch(project)
    retry(under_way.job)
    run_jobs()
    assert len(STEPS) == 3
