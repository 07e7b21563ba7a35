import tempfile
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage

from crowdscribe.apps.corpus.cutting import RecordingCutter
from crowdscribe.apps.corpus.drafts import redrafting  # noqa: F401  A worker must know its job.
from crowdscribe.apps.corpus.drafts.choice import OFF
from crowdscribe.apps.corpus.drafts.tasks import start_drafting
from crowdscribe.apps.corpus.models import Clip, Cutting, Recording, StoredModel
from crowdscribe.apps.corpus.signals import corpus_changed
from crowdscribe.apps.corpus.speakers import new_speakers
from crowdscribe.apps.corpus.speech_models import choice
from crowdscribe.apps.corpus.speech_models.upload import checked_model, unpack
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.audio.files import probe, stream_samples
from crowdscribe.errors import InputError

_FINDING, _SHARE_OF_FINDING_SPEAKERS = "Finding the speakers", 0.85


@job_kind("corpus.cut_recording", Queue.LONG)
def cut_recording(run: Run, recording_id: int) -> None:
    project = run.project
    recording = Recording.objects.get(pk=recording_id)
    if recording.seconds is not None:
        return
    turns, done = [], 0.0
    if recording.cutting == Cutting.SPEAKERS:
        done = _SHARE_OF_FINDING_SPEAKERS
        call = find_speakers(recording_id=recording_id)
        if settings.DRAFTING_MODEL == OFF:  # Such a site runs no model worker.
            call = replace(call, queue=Queue.LONG)
        (turns,) = run.gather([call], _FINDING, (0, done))
    cutter = RecordingCutter(
        recording,
        lambda share: run.report(max(done + (1 - done) * share, run.job.progress), "Cutting"),
    )
    with recording.file.open("rb") as file:
        cut = cutter.clips(file, turns)
    with run.writing():
        voices = sorted({voice for _, voice in cut if voice is not None})
        speakers = dict(zip(voices, new_speakers(project, len(voices)), strict=True))
        for clip, voice in cut:
            clip.speaker = None if voice is None else speakers[voice]
            _save_cut_clip(clip, recording)
        recording.seconds = cutter.seconds_read
        recording.save(update_fields=["seconds"])
        cutter.forget_verdicts()
        start_drafting(project, recording, asked=False)


@job_kind("corpus.find_speakers", Queue.MODEL)
def find_speakers(run: Run, recording_id: int) -> list[tuple[float, float, int]]:
    from crowdscribe.engines.speakers.diarisation import speaker_clips

    recording = Recording.objects.get(pk=recording_id)
    name = recording.file_name
    with recording.file.open("rb") as file:
        seconds = probe(file, name).seconds
        clips = speaker_clips(
            stream_samples(file, name),
            recording.speaker_count,
            seconds,
            lambda share: run.report(share, _FINDING),
        )
    return list(clips)


def _save_cut_clip(clip: Clip, recording: Recording) -> None:
    namesake = Clip.objects.filter(project=clip.project, name=clip.name).first()
    if namesake is None:
        clip.save()
    elif namesake.audio:
        raise InputError(
            f"{recording.file_name}: the project already has a clip called {clip.name}; "
            "rename the file"
        )
    else:  # Its answers were imported without their audio.
        clip.pk = namesake.pk
        clip.speaker = namesake.speaker or clip.speaker
        clip.save(update_fields=["recording", "start", "end", "audio", "speaker", "channel"])
        corpus_changed.send(Recording, project=clip.project)


@job_kind("corpus.check_model", Queue.LONG)
def check_model(run: Run, model_id: int, upload: str) -> None:
    stored = StoredModel.objects.get(pk=model_id)
    if stored.parts is None:
        if not default_storage.exists(upload):
            raise InputError(f"{stored.name}: it was refused and deleted; upload it again")
        try:
            with tempfile.TemporaryDirectory() as scratch, default_storage.open(upload) as file:
                unpack(file, stored.name, Path(scratch))
                checked = checked_model(Path(scratch), stored.name, stored.language)
                run.update()
                choice.register(stored, checked)
        except InputError:
            default_storage.delete(upload)
            raise
    default_storage.delete(upload)
