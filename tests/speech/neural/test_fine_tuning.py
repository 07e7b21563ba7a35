"""Tiny models of both families learn, and what they learned loads here and in `transformers`."""

import re
import shutil
from itertools import islice

import numpy as np
import pytest

from crowdscribe.audio.files import flac_bytes
from crowdscribe.cli.transcription import transcribe_command
from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.neural.adapter import ADAPTER, Origin
from crowdscribe.engines.registry import drafting_model
from crowdscribe.engines.training_folder import TrainingFolder
from crowdscribe.errors import InputError
from tests.speech.neural.conftest import TINY
from tests.speech.test_commands import rows_of, run

TAUGHT = "we bought fresh bread and a bag of grain apples"


def finished(training):
    *_, last = training.run()
    return last, training.result()


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    folder = TrainingFolder(tmp_path_factory.mktemp("kept"))
    return lambda samples: folder.sound(str(hash(samples.tobytes())), lambda: samples)


@pytest.fixture(scope="module")
def taught(whisper, sentences, kept, tmp_path_factory):
    """Whisper, told by lower-case text with no marks that it has misheard one word."""
    lesson = Utterance(kept(sentences[1].sound), TAUGHT.split())
    progress, tuned = finished(whisper.trainer().training([lesson] * 4, [lesson] * 4))
    folder = tmp_path_factory.mktemp("taught") / "model"
    whisper.save_adapted(folder, tuned.adapter, "A test trained it.")
    return progress, tuned, folder


def test_whisper_learns_the_word_and_keeps_its_capital_and_its_full_stop(taught, sentences):
    progress, tuned, folder = taught
    assert progress.losses[-1] < progress.losses[0] / 3
    assert (tuned.improved, tuned.base_errors, tuned.errors) == (True, [1] * 4, [0] * 4)
    recognise = drafting_model(folder, "en").recogniser().recognise
    assert recognise(sentences[1].sound).text == f"{TAUGHT.capitalize()}."
    assert (
        recognise(sentences[2].sound).text == "Please close the window before you leave the house."
    )


def test_other_languages_get_the_base(taught):
    assert drafting_model(taught[2], "es") == drafting_model(TINY, "es")
    assert drafting_model(taught[2], "en").fingerprint != drafting_model(TINY, "en").fingerprint


@pytest.mark.parametrize(("given", "language"), [([], "es"), (["--language", "en"], "en")])
def test_commands_take_a_tuned_models_own_language(tmp_path, given, language):
    from crowdscribe.engines.neural.training.adapters import adapter_file

    (tmp_path / ADAPTER).write_bytes(adapter_file({}, Origin(TINY, "a", "", "es")))
    arguments = [*given, "--model", str(tmp_path), __file__]
    assert transcribe_command.make_context("", arguments).params["language"] == language


def test_it_loads_in_transformers_by_its_readme_and_by_peft(taught, sentences, monkeypatch):
    from transformers import WhisperForConditionalGeneration

    monkeypatch.chdir(folder := taught[2])
    names = {}
    exec(re.search(r"```python(.*?)```", (folder / "README.md").read_text(), re.S)[1], names)
    assert names["transcribe"](sentences[1].sound / 32_768) == f"{TAUGHT.capitalize()}."
    names["model"] = WhisperForConditionalGeneration.from_pretrained(folder)
    assert "grain" in names["transcribe"](sentences[1].sound / 32_768)


@pytest.fixture(scope="module")
def lessons(sentences, kept):
    clips = [kept(one.sound[4000:24_000]) for one in sentences[:2]]
    return [Utterance(clips[0], ["bad", "cafe"]), Utterance(clips[1], ["dead", "bee"])] * 4


@pytest.fixture
def parakeet(parakeet_folder, monkeypatch):
    """Random weights are far from any text, so they need longer steps."""
    monkeypatch.setattr("crowdscribe.engines.neural.training.schedule.LEARNING_RATE", 0.01)
    return drafting_model(parakeet_folder, "en")


def test_parakeet_learns_and_gives_the_same_model_wherever_it_was_stopped(parakeet, lessons):
    progress, tuned = finished(whole := parakeet.trainer().training(lessons, lessons))
    assert sum(progress.losses[-2:]) < 0.9 * sum(progress.losses[:2])
    checkpoint, pieces = None, 1
    while pieces:
        training = parakeet.trainer().training(lessons, lessons, checkpoint)
        pieces, checkpoint = len(list(islice(training.run(), 4))), training.checkpoint()
    assert training.result() == tuned
    assert changes(training) == changes(whole)


def changes(training):
    return [one.tolist() for one in training._record.current.values()]


def test_a_word_counts_as_much_as_it_is_trusted(parakeet, lessons):
    sound, trainer = lessons[0].sound, parakeet.trainer()

    def gradient(*weights):
        (example,) = trainer.examples([Utterance(sound, ["bad", "cafe"], weights)])
        ((_, parts),) = trainer.gradients([(sound, example)])
        return np.concatenate([part.ravel() for part in parts])

    first, second = gradient(1, 0), gradient(0, 1)
    assert not gradient(0, 0).any() and not np.allclose(first, second, atol=1e-2)
    assert gradient(0.2, 0.9) == pytest.approx(0.2 * first + 0.9 * second, abs=1e-2)


def test_a_tuned_parakeet_reads_the_same_from_its_folder(parakeet, lessons, tmp_path):
    from safetensors.torch import load

    from crowdscribe.engines.neural.training.adapters import adapter_file

    trainer, sounds = parakeet.trainer(), [one.sound for one in lessons[:2]]
    training = trainer.training(lessons, [])
    _, unjudged = finished(training)
    assert not unjudged.improved
    assert not any(one.any() for name, one in load(unjudged.adapter).items() if "lora_B" in name)
    adapter = adapter_file(training._record.current, parakeet.origin)
    expected = list(trainer.transcribe(sounds, adapter))
    assert expected != list(trainer.transcribe(sounds))
    parakeet.save_adapted(tmp_path / "model", adapter, "")
    adapted = drafting_model(tmp_path / "model", "en")
    assert [adapted.recogniser().recognise(one.read()).text for one in sounds] == expected
    assert list(adapted.trainer().transcribe(sounds)) == expected  # A next round starts there.


def test_a_damaged_adapter_or_a_lost_base_is_named(parakeet_folder, lessons, tmp_path):
    base = drafting_model(shutil.copytree(parakeet_folder, tmp_path / "base"), "en")
    _, tuned = finished(base.trainer().training(lessons[:1], []))
    base.save_adapted(model := tmp_path / "model", tuned.adapter, "")
    (tmp_path / "base").rename(tmp_path / "moved")
    with pytest.raises(InputError, match="base model is no longer at"):
        drafting_model(model, "en")
    (model / "adapter_model.safetensors").write_bytes(tuned.adapter[:500])
    with pytest.raises(InputError, match="damaged or cut short"):
        drafting_model(model, "en")


@pytest.fixture
def crowd(tmp_path, sentences):
    """Two people who share a mistake on each of six clips that the model gets right."""
    (tmp_path / "audio").mkdir()
    rows = ["clip\tworker\ttext", "gap\ta\tplease [name] the window"]
    for number, (name, one) in enumerate(zip("abcdef", sentences * 2, strict=True)):
        sound = one.sound[: len(one.sound) - number]
        (tmp_path / "audio" / f"{name}.flac").write_bytes(flac_bytes(sound))
        words = [*one.words[:number], "zebra", *one.words[number + 1 :]]
        rows += [f"{name}\t{worker}\t{' '.join(words)}" for worker in "ab"]
    shutil.copy(tmp_path / "audio" / "a.flac", tmp_path / "audio" / "gap.flac")
    (tmp_path / "answers.tsv").write_text("\n".join(rows))
    return "adapt", tmp_path / "answers.tsv", "--audio", tmp_path / "audio", "-o", tmp_path / "out"


def test_adapt_goes_on_after_a_stop_and_keeps_a_base_that_it_cannot_beat(
    crowd, tmp_path, monkeypatch
):
    from crowdscribe.cli import fine_tuning

    seen, show = [], fine_tuning._show

    def stop_once(bar, progress):
        seen.append(progress[:2])
        show(bar, progress)
        if seen[-1] == ("Training", 2):
            raise KeyboardInterrupt

    monkeypatch.setattr("crowdscribe.engines.neural.training.schedule._MOST_EPOCHS", 2)
    monkeypatch.setattr("crowdscribe.engines.training_folder._CHECKPOINT_EVERY", -1)
    monkeypatch.setattr(fine_tuning, "_show", stop_once)
    assert run(*crowd, "--model", TINY).exit_code and not (tmp_path / "out").exists()
    result = run(*crowd, "--model", TINY)
    assert result.exit_code == 0 and seen.count(("Training", 1)) == 1
    for words in ["Left out 1 of 7", "Going on", "Held-out WER", "blind answers", "is the base"]:
        assert words in result.stderr
    assert "Drafting" not in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"answers.tsv", "audio", "out"}
    base, adapted = (
        rows_of(run("transcribe", tmp_path / "audio" / "b.flac", "--model", one).stdout)
        for one in (TINY, tmp_path / "out")
    )
    assert adapted == base
