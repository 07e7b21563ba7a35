import numpy as np
import pytest
from django.urls import reverse

from crowdscribe.apps.corpus import cutting
from crowdscribe.apps.corpus.clip_audio import load_samples, store_samples
from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.audio import voice_activity
from crowdscribe.audio.files import read_samples
from testkit.conversations import wav
from testkit.site import RECORDING, SENTENCES, run_jobs, upload


@pytest.fixture
def send(requester):
    def post(*files, cutting="pauses"):
        requester.post(reverse("upload", args=["talks"]), {"files": files, "cutting": cutting})
        run_jobs()
        return requester.get(reverse("recordings", args=["talks"]))

    return post


def test_a_recording_is_cut_at_its_pauses(project, send):
    send(upload("talk.opus"))
    clips = project.clips.order_by("name")
    assert [clip.name for clip in clips] == ["talk-0001", "talk-0002", "talk-0003"]
    for clip, sentence in zip(clips, SENTENCES, strict=True):
        assert clip.start == pytest.approx(float(sentence["start"]), abs=0.6)
        assert len(load_samples(clip.audio.name)) / 16000 == pytest.approx(clip.seconds, abs=0.01)


def test_bad_files_each_get_their_cause_and_the_good_one_goes_on(project, send):
    page = send(
        upload("empty.wav", b""),
        upload("corrupt.mp3", b"not audio at all" * 100),
        upload("quiet.wav", wav(np.zeros(32000))),
        upload("good.opus"),
    )
    assert "empty.wav: the file is empty" in page.text
    errors = dict(project.recordings.values_list("name", "job__error"))
    assert errors["corrupt"].startswith("corrupt.mp3: ") and "audio" in errors["corrupt"]
    assert errors["quiet"].startswith("quiet.wav: ") and "silent" in errors["quiet"]
    assert "silent" in page.text
    assert project.clips.filter(recording__name="good").count() == 3


def test_each_channel_is_a_speaker_and_a_dead_one_is_passed_over(project, send):
    speech = read_samples(RECORDING)
    first, second = np.r_[speech, speech // 10], np.r_[speech // 10, speech]
    send(upload("call.wav", wav(first, np.zeros_like(first), second)), cutting="channels")
    speakers = list(project.clips.order_by("start").values_list("speaker__name", "channel"))
    assert speakers == [("Speaker 1", 0)] * 3 + [("Speaker 2", 2)] * 3


def test_a_file_kept_whole_is_one_lossless_clip_with_its_name(project, send):
    speech = read_samples(RECORDING)
    send(upload("a.b.wav", wav(speech)), cutting="whole")
    clip = project.clips.get()
    assert clip.name == "a.b"
    assert np.array_equal(load_samples(clip.audio.name), speech)


def test_the_same_file_twice_is_refused_but_a_namesake_is_kept(project, send):
    send(upload("talk.wav", wav(read_samples(RECORDING))))
    assert "already in the project" in send(upload("talk.wav", wav(read_samples(RECORDING)))).text
    send(upload("talk.opus"))
    assert sorted(project.recordings.values_list("name", flat=True)) == ["talk", "talk (2)"]


def test_an_upload_over_the_limit_is_refused_unread(project, requester, settings):
    settings.MAX_UPLOAD_BYTES = 1000
    page = requester.post(reverse("upload", args=["talks"]), {"files": upload("talk.opus")})
    assert page.status_code == 413
    assert not project.recordings.exists()


def test_gold_comes_from_a_table_with_its_speakers(project, send, requester):
    send(upload("talk.opus"))
    table = upload(
        "gold.csv", "Clip;Speaker;Text\ntalk-0002;Zoë;Hello\nother;x;y\n".encode("cp1252")
    )
    page = requester.post(reverse("upload-gold", args=["talks"]), {"table": table}, follow=True)
    assert "1 of its 2 clips" in page.text
    assert "no clip called" in page.text
    gold = project.clips.exclude(gold=None).values_list("name", "gold", "speaker__name")
    assert list(gold) == [("talk-0002", "Hello", "Zoë")]


def test_a_cutting_that_was_stopped_keeps_its_verdicts_and_sounds(project, requester, monkeypatch):
    def stop_at_the_second(project, samples):
        stored.append(len(samples))
        if len(stored) == 2:
            raise SystemExit
        return store_samples(project, samples)

    stored = []
    monkeypatch.setattr(voice_activity, "STEPS_PER_STRETCH", 100)
    monkeypatch.setattr(cutting, "store_samples", stop_at_the_second)
    recording = add_recording(project, upload("talk.opus"), Cutting.PAUSES)
    with pytest.raises(SystemExit):
        run_jobs()
    assert project.cached_results.count() >= 2
    run_jobs()
    assert recording.clips.count() == 3 and len(stored) == 4  # The first was not stored again.
    assert not project.cached_results.exists()
