"""Files go after their rows, in jobs, so that a crash or a missing storage leaves none behind."""

from datetime import timedelta
from pathlib import PurePosixPath
from typing import Any

from django.core.files.storage import default_storage
from django.dispatch import receiver

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.common.storage import files_under
from crowdscribe.apps.corpus.clip_audio import original_sound, sounds_in_use
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.corpus.speech_models import unpacked
from crowdscribe.apps.hits.models import Assignment, Hit
from crowdscribe.apps.jobs import lifecycle
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import UNFINISHED, Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.privacy.signals import more_hidden

FILES_PER_TURN = 20
PAUSE_FOR_CUTTING = timedelta(seconds=30)
STORING_SOUNDS = ["corpus.cut_recording", "exchange.read_import", "editor.cut_sounds"]


@receiver(more_hidden)
def delete_exports(project: Project, **_: Any) -> None:
    """They were written before it was hidden, or are being written from what was read before."""
    exports = list(project.exports.all())
    for export in exports:
        if export.job:
            lifecycle.cancel(export.job)
        export.delete()
    if exports:
        delete_files(names=[export.stored_name for export in exports]).enqueue(project)


@job_kind("erasure.delete_files", Queue.LONG)
def delete_files(run: Run, names: list[str]) -> None:
    _delete(names)


def _delete(names: list[str]) -> None:
    for name in names:
        default_storage.delete(name)
        unpacked.forget(name)  # Other machines notice by themselves.


@job_kind("erasure.delete_audio", Queue.LONG)
def delete_audio(run: Run, original: str, sounds: list[str] | None) -> None:
    """Delete these files, or with None all sounds, but for those that are in use.

    Equal sounds share a file, and a new one is stored before its row is.
    """
    project = run.project
    doomed = None if sounds is None else set(map(original_sound, sounds))
    files = [
        name
        for name in files_under(project.file_name("clips"))
        if doomed is None or _sound_of(name) in doomed
    ]
    for group in in_groups([*filter(None, [original]), *files], FILES_PER_TURN):
        with run.writing():
            Project.everything.select_for_update(no_key=True).get(pk=project.pk)  # No upload now.
            if project.jobs.filter(kind__in=STORING_SOUNDS, status__in=UNFINISHED).exists():
                delete_audio(original=original, sounds=sounds).enqueue(project, PAUSE_FOR_CUTTING)
                return
            used = sounds_in_use(project, set(map(_sound_of, group)))
            used.update(project.recordings.filter(file=original).values_list("file", flat=True))
            for name in group:
                if name not in used and _sound_of(name) not in used:
                    default_storage.delete(name)


def _sound_of(name: str) -> str:
    """Whatever is made from a clip's sound has the sound's name, and further suffixes."""
    path = PurePosixPath(name)
    return str(path.with_name(f"{path.name.partition('.')[0]}.flac"))


@job_kind("erasure.delete_remains", Queue.LONG)
def delete_remains(run: Run, project_id: int, look: int) -> None:
    _delete(list(files_under(Project(pk=project_id).file_name())))
    # In short transactions, since other projects' transcribers are at work.
    clips = Clip.objects.filter(project=project_id)
    for group in in_groups(list(clips.values_list("pk", flat=True))):
        with run.writing():
            Assignment.objects.filter(clip__in=group).only("pk").delete()
            Hit.objects.filter(clip__in=group).only("pk").delete()
            clips.filter(pk__in=group).only("pk").delete()
    Project.everything.filter(pk=project_id, deleted=True).delete()
