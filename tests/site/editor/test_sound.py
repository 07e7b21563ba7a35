"""The whole recording's sound, and what is hidden in it."""

from io import BytesIO

import numpy as np
from django.urls import reverse
from scipy.signal import correlate

from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.common.storage import files_under
from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.editor import sound
from crowdscribe.apps.erasure.recordings import delete_recording
from crowdscribe.apps.privacy import hiding
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.long_playback import FRAME_BYTES
from crowdscribe.audio.samples import SAMPLE_RATE
from testkit.site import RECORDING, answer, body, launched, member, run_jobs, transcriber


def heard(editor):
    """By ranges, as a player asks for it."""
    address, mp3, size = reverse("recording-sound", args=["talks", editor.recording.pk]), b"", 1
    while len(mp3) < size:
        reply = editor.client.get(address, headers={"Range": f"bytes={len(mp3)}-"})
        mp3, size = mp3 + reply.content, int(reply["Content-Range"].partition("/")[2])
    assert mp3 == body(editor.get("recording-sound"))
    return read_samples(BytesIO(mp3), "sound.mp3")


def likeness(samples, start, end, offset=0.0):
    """To the recording itself, over these seconds."""
    first, stop, shift = (round(seconds * SAMPLE_RATE) for seconds in (start, end, offset))
    own = samples[first - shift : stop - shift]
    return abs(np.corrcoef(own, read_samples(RECORDING)[first:stop])[0, 1])


def test_it_is_made_on_opening_keeps_time_and_goes_with_the_recording(editor, monkeypatch):
    monkeypatch.setattr(sound, "PART_BYTES", 150 * FRAME_BYTES)
    editor.get("read-recording")
    assert editor.get("recording-sound").status_code == 404
    assert "sound" in editor.get("recording-lines").json()["jobs"]
    run_jobs()
    samples, said = heard(editor) / 1, read_samples(RECORDING) / 1
    assert abs(correlate(samples, said).argmax() - (len(said) - 1)) <= 1
    peaks = np.frombuffer(editor.get("recording-peaks").content, np.uint8)
    assert abs(len(peaks) / 50 - editor.recording.seconds) < 0.05
    assert peaks[round(3.5 * 50) : round(3.9 * 50)].max() < peaks[50:150].mean() / 2
    delete_recording(editor.recording, None)
    run_jobs()
    assert list(files_under("")) == []


def test_a_hidden_stretch_is_heard_by_requesters_alone_and_outlives_a_split(
    editor, editor_of, project, as_user
):
    editor.get("read-recording")
    run_jobs()
    line = editor.lines()[0]
    start, end = editor.marks(line)["words"][1][2:]
    stretch = editor.do("hide", start=start, end=end, tag="[name]")
    run_jobs()
    half, _ = editor.split(editor.lines()[0], "early")["new"]
    run_jobs()
    researcher = as_user(member(project, "researcher", Role.RESEARCHER))
    reader = editor_of(client=researcher, recording=editor.recording)
    assert "[name]" in reader.texts()[0] and "children" not in str(reader.marks(half))
    assert "children" not in reader.get("read-recording").text
    theirs, clip = heard(reader), load_samples(str(project.clips.get(pk=half["id"]).audio))
    assert likeness(heard(editor), start, end) > 0.9 and likeness(theirs, 4.2, 7) > 0.9
    assert likeness(theirs, start, end) < 0.1 and likeness(clip, start, end, half["start"]) < 0.1
    editor.do("show", stretch_id=stretch)
    run_jobs()
    assert editor.texts()[0] == "The children worked to the river"


def test_a_name_comes_back_in_clips_that_were_split_while_it_was_hidden(project, editor):
    launched(project, editor.recording.clips.order_by("start")[:1], each=1)
    answer(transcriber(project, "ana"), editor.texts()[0], "en")
    run_jobs()
    said = editor.texts()[0]
    [term] = hiding.add_terms(project, [("river", "[place]")], None)
    run_jobs()
    assert "[place]" in editor.texts()[0] and "[place]" not in editor.doubts(editor.lines()[0])
    editor.split(editor.lines()[0], "to the")
    run_jobs()
    hiding.remove_term(term, None)
    run_jobs()
    assert " ".join(editor.texts()[:2]) == said
    assert not project.hidden_stretches.filter(shown=False).exists()
