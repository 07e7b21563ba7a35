"""Recordings of any length: the test recording over and over, with made-up drafts."""

import tempfile
import wave

from django.core.files import File

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.clip_audio import store_samples
from crowdscribe.apps.corpus.drafts.store import store_drafts
from crowdscribe.apps.corpus.models import Clip, Cutting, Draft
from crowdscribe.apps.corpus.speakers import speakers_named
from crowdscribe.apps.corpus.uploads import store_upload
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from testkit.drafted_clips import written
from testkit.site import RECORDING, SENTENCES, run_jobs

SPEAKERS = ["Doctor", "Doctor", "Patient"]
DRAFTS = [  # Each has one wrong word, which is doubted.
    (
        "The children worked to the river early in the morning.",
        {"worked": [0.45, "walked", "woke"]},
    ),
    ("We brought fresh bread and a bag of green apples.", {"brought": [0.5, "bought"]}),
    ("Please close the widow before you leave the house.", {"widow": [0.45, "window"]}),
]


def conversation(project, name, repeats=1, *, drafted=True):
    samples = read_samples(RECORDING)
    each = len(samples) / SAMPLE_RATE
    with tempfile.TemporaryFile() as file:
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            for _ in range(repeats):
                sound.writeframes(samples.tobytes())
        file.seek(0)
        stored = store_upload(project, "recordings", File(file, f"{name}.wav"))
    recording = project.recordings.create(
        name=name,
        file_name=f"{name}.wav",
        file=stored,
        cutting=Cutting.PAUSES,
        seconds=each * repeats,
    )
    speakers = speakers_named(project, SPEAKERS)
    times = [(float(row["start"]), float(row["end"])) for row in SENTENCES]
    sounds = [
        store_samples(project, samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)])
        for start, end in times
    ]
    clips = Clip.objects.bulk_create(
        Clip(
            project=project,
            recording=recording,
            name=f"{name}-{3 * repeat + at + 1:04}",
            language=project.language,
            speaker=speakers[SPEAKERS[at]],
            start=round(repeat * each + start, 3),
            end=round(repeat * each + end, 3),
            audio=sounds[at],
        )
        for repeat in range(repeats)
        for at, (start, end) in enumerate(times)
    )
    if drafted:
        add_drafts(recording, clips)
    return recording


def add_drafts(recording, clips):
    drafts = []
    for at, clip in enumerate(clips):
        text, doubts = DRAFTS[at % 3]
        whole = written(text, clip.seconds / len(text.split()), **doubts)
        drafts.append(Draft.of(clip, whole, model="made up"))
    store_drafts(recording.project, drafts)
    run_jobs()


def add_conversations(slug, repeats_by_name):
    """For a served site. Gives the recordings' ids."""
    project = Project.objects.get(slug=slug)
    return [conversation(project, name, repeats).pk for name, repeats in repeats_by_name.items()]
