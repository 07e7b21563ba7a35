"""Adding a recording."""

from itertools import count
from pathlib import PurePath

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from crowdscribe.accounts.models import Project
from crowdscribe.corpus import tasks
from crowdscribe.corpus.models import Cutting, Recording
from crowdscribe.corpus.uploads import store_upload
from crowdscribe.errors import InputError

# Leaves room for the channel and number that its clips' names add.
MAX_STEM = 200


def add_recording(project: Project, upload: "File[bytes]", cutting: Cutting) -> Recording:
    """Store the file and queue its cutting. What is wrong with its sound shows on the job."""
    file_name = PurePath(upload.name or "recording").name
    if not upload.size:
        raise InputError(f"{file_name}: the file is empty")
    stored = store_upload(project, "recordings", upload)
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)  # One name at a time.
        if not default_storage.exists(stored):  # It was the twin of a file that was being deleted.
            store_upload(project, "recordings", upload)
        twin = project.recordings.filter(file=stored, cutting=cutting, file_name=file_name)
        if twin.exists():
            raise InputError(f"{file_name}: this file is already in the project")
        recording = project.recordings.create(
            name=_free_name(project, PurePath(file_name).stem[:MAX_STEM]),
            file_name=file_name,
            file=stored,
            cutting=cutting,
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
    )
