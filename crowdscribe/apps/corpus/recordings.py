"""Adding and renaming a recording."""

from itertools import count
from pathlib import PurePath

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus import tasks
from crowdscribe.apps.corpus.models import Cutting, Recording
from crowdscribe.apps.corpus.signals import recording_renamed
from crowdscribe.apps.corpus.uploads import store_upload
from crowdscribe.audio.files import MAX_CHANNELS
from crowdscribe.engines.speakers import MOST_SPEAKERS
from crowdscribe.errors import InputError

# Leaves room for the channel and number that its clips' names add.
MAX_STEM = 200


def add_recording(
    project: Project, upload: "File[bytes]", cutting: Cutting, speaker_count: int | None = None
) -> Recording:
    """Store the file and queue its cutting. What is wrong with its sound shows on the job."""
    file_name = PurePath(upload.name or "recording").name
    if not upload.size:
        raise InputError(f"{file_name}: the file is empty")
    if speaker_count is not None and cutting != Cutting.SPEAKERS:
        raise InputError(f"a number of speakers needs the cutting '{Cutting.SPEAKERS}'")
    if speaker_count is not None and not 1 <= speaker_count <= MOST_SPEAKERS:
        raise InputError(f"the number of speakers must be from 1 to {MOST_SPEAKERS}")
    stored = store_upload(project, "recordings", upload)
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)  # One name at a time.
        if not default_storage.exists(stored):  # It was the twin of a file that was being deleted.
            store_upload(project, "recordings", upload)
        twin = project.recordings.filter(file=stored, cutting=cutting, file_name=file_name)
        if twin.filter(speaker_count=speaker_count).exists():
            raise InputError(f"{file_name}: this file is already in the project")
        recording = project.recordings.create(
            name=_free_name(project, PurePath(file_name).stem[:MAX_STEM]),
            file_name=file_name,
            file=stored,
            cutting=cutting,
            speaker_count=speaker_count,
        )
        recording.job = tasks.cut_recording(recording_id=recording.pk).enqueue(project)
        recording.save(update_fields=["job"])
    return recording


def _free_name(project: Project, stem: str) -> str:
    names = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
    return next(
        name
        for name in names
        if not project.recordings.filter(name=name).exists()
        and not project.clips.filter(name=name).exclude(audio="").exists()
        and not _named_clips_once(project, name)
    )


def _named_clips_once(project: Project, name: str) -> bool:
    """A recording that has been renamed leaves its old name on its clips."""
    firsts = [f"{name}-0001", *(f"{name}-ch{n + 1}-0001" for n in range(MAX_CHANNELS))]
    return project.clips.filter(name__in=firsts).exclude(recording=None).exists()


@transaction.atomic
def rename_recording(recording: Recording, name: str, by: User | None) -> None:
    project = Project.objects.select_for_update(no_key=True).get(pk=recording.project_id)
    old_name = recording.name
    if name == old_name:
        return
    if project.recordings.filter(name=name).exists():
        raise InputError(f"The project already has a recording called {name}.")
    if project.clips.filter(name=name, recording=None).exists():  # Exports would join the two.
        raise InputError(f"The project already has an imported clip called {name}.")
    if recording.seconds is None and _named_clips_once(project, name):
        raise InputError(f"The project already has clips that are named after {name}.")
    recording.name = name
    recording.save(update_fields=["name"])
    recording_renamed.send(Recording, recording=recording, old_name=old_name)
    audit.record(project, by, "renamed a recording", f"{old_name} to {name}")
