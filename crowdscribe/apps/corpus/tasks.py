import tempfile
from pathlib import Path

from django.core.files.storage import default_storage

from crowdscribe.apps.corpus.cutting import RecordingCutter
from crowdscribe.apps.corpus.drafts.tasks import start_drafting
from crowdscribe.apps.corpus.models import Clip, Recording, StoredModel
from crowdscribe.apps.corpus.signals import corpus_changed
from crowdscribe.apps.corpus.speakers import speakers_named
from crowdscribe.apps.corpus.speech_models import choice
from crowdscribe.apps.corpus.speech_models.upload import checked_model, unpack
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.errors import InputError


@job_kind("corpus.cut_recording", Queue.LONG)
def cut_recording(run: Run, recording_id: int) -> None:
    project = run.project
    recording = Recording.objects.get(pk=recording_id)
    if recording.seconds is not None:
        return
    cutter = RecordingCutter(
        recording, lambda share: run.report(max(share, run.job.progress), "Cutting")
    )
    with recording.file.open("rb") as file:
        cut = cutter.clips(file)
    with run.writing():
        speakers = speakers_named(project, (speaker for _, speaker in cut))
        for clip, speaker in cut:
            clip.speaker = speakers.get(speaker)
            _save_cut_clip(clip, recording)
        recording.seconds = cutter.seconds_read
        recording.save(update_fields=["seconds"])
        cutter.forget_verdicts()
        start_drafting(project, recording, asked=False)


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
        clip.save(update_fields=["recording", "start", "end", "audio", "channel"])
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
