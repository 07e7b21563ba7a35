"""What the editor leaves to workers, and what it does when fusion has run."""

from typing import Any

from django.dispatch import receiver

from crowdscribe.apps.consensus.signals import transcripts_changed
from crowdscribe.apps.corpus.clip_audio import delete_sounds, store_samples
from crowdscribe.apps.corpus.drafts.tasks import start_drafting
from crowdscribe.apps.corpus.models import Clip, Recording
from crowdscribe.apps.corpus.recording_samples import samples_of
from crowdscribe.apps.editor.recutting.inheritance import pass_on
from crowdscribe.apps.editor.sound import Sound
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Job, Queue
from crowdscribe.apps.jobs.run import Run


@receiver(transcripts_changed)
def pass_on_when_fused(clip_ids: list[int], **_: Any) -> None:
    pass_on(clip_ids)


def latest_making(recording: Recording) -> Job | None:
    return recording.project.jobs.filter(key=make_sound(recording_id=recording.pk).key).last()


def ask_for_sound(recording: Recording) -> None:
    """It is made when the recording is first opened, since many never are."""
    if recording.seconds is not None and Sound(recording).size() is None:
        job = latest_making(recording)
        if not (job and job.unfinished):
            make_sound(recording_id=recording.pk).enqueue(recording.project)


@job_kind("editor.make_sound", Queue.LONG)
def make_sound(run: Run, recording_id: int) -> None:
    still_there = run.project.recordings.filter(pk=recording_id)
    if not (recording := still_there.first()) or (sound := Sound(recording)).size() is not None:
        return
    try:
        sound.make(lambda share: run.report(share, "Preparing the sound"))
    finally:
        if not still_there.exists():
            sound.delete()


def forget_sound(recording: Recording) -> None:
    """In the transaction that deletes the recording."""
    if latest_making(recording) or Sound(recording).size():
        delete_sound(recording_id=recording.pk).enqueue(recording.project)


@job_kind("editor.delete_sound", Queue.LONG)
def delete_sound(run: Run, recording_id: int) -> None:
    Sound(Recording(pk=recording_id, project=run.project)).delete()


@job_kind("editor.cut_sounds", Queue.LONG)
def cut_sounds(run: Run, recording_id: int) -> None:
    """For new clips. The file must be read up to them, which an editor should not wait for."""
    project = run.project
    if not (recording := project.recordings.filter(pk=recording_id).first()):
        return
    silent = list(recording.clips.filter(audio="", replaced=False))
    for clip, samples in samples_of(recording, silent):
        sound = store_samples(project, samples)
        with run.writing():
            row = Clip.objects.select_for_update(no_key=True).filter(pk=clip.pk).first()
            if row and not row.audio:
                row.audio = sound
                row.save(update_fields=["audio"])
        if not row and not project.clips.filter(audio=sound).exists():
            delete_sounds(project, {sound})
    with run.writing():
        if recording.clips.filter(pk__in=[clip.pk for clip in silent], draft=None).exists():
            start_drafting(project, recording, asked=False)
