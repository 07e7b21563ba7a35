"""The smallest Whisper, from a folder on the server, through a round and back into the site."""

import io
import zipfile

import numpy as np
import pytest
from django.urls import reverse

from crowdscribe.apps.corpus.clip_audio import load_samples, store_samples
from crowdscribe.apps.corpus.drafts.choice import drafter_for
from crowdscribe.apps.corpus.drafts.redrafting import put_to_work
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.corpus.speech_models.neural_folders import register_neural
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.plan import FINE_TUNING, Plan, System
from crowdscribe.engines.registry import drafting_model
from crowdscribe.errors import InputError
from testkit.site import body, run_jobs, spoken_clips

TAUGHT = "we bought fresh bread and a bag of grain apples"


@pytest.mark.one_database
def test_it_learns_a_word_drafts_with_it_and_its_download_can_be_registered(
    project, requester, settings, monkeypatch, tmp_path
):
    (base := tmp_path / "server" / "tiny").parent.mkdir()
    base.symlink_to(drafting_model("openai/whisper-tiny", "en").folder)
    settings.DRAFTING_MODEL = str(base)
    monkeypatch.setattr(  # One dev clip could never tell a gain from luck.
        "crowdscribe.engines.neural.training.loop.is_better", lambda new, old, _: new < old
    )
    sound = load_samples(spoken_clips(project)[1].audio.name)
    project.clips.all().delete()
    for number in range(3):
        audio = store_samples(project, np.pad(sound, (0, number)))
        project.clips.create(name=str(number), language="en", end=4, audio=audio, gold=TAUGHT)
    experiment = lifecycle.start(project, "Real", Plan([System("gold", FINE_TUNING)]), None)
    run_jobs()
    assert [row["wer"] for row in lifecycle.table(experiment)] == [10, 0]
    model = project.speech_models.get()
    project.clips.exclude(pk=project.clips.filter(taught=None).first().pk).delete()
    put_to_work(model, True)
    run_jobs()
    assert Draft.objects.get().text == f"{TAUGHT.capitalize()}."

    def download(stored):
        content = body(requester.get(reverse("download-model", args=["talks", stored.pk])))
        archive = zipfile.ZipFile(io.BytesIO(content))
        assert not any(str(tmp_path).encode() in archive.read(one) for one in archive.namelist())
        return archive

    download(model).extractall(adapted := tmp_path / "adapted")
    put_to_work(model, False)
    monkeypatch.chdir(base.parent)
    settings.DRAFTING_MODEL = str(adapted)
    assert "grain" in drafter_for(project, "en").model().recogniser().recognise(sound).text
    with pytest.raises(InputError, match="another language"):
        register_neural(project, adapted, "es")
    assert download(register_neural(project, adapted, "en"))
    base.unlink()
    assert "grain" in drafter_for(project, "en").model().recogniser().recognise(sound).text
