"""What a running round keeps: checkpoints, and the frozen layers' output for each clip.

Both are made from speech, so they last only while they can be used. Backups pass over them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.dispatch import receiver

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.storage import cached_file, files_under
from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.experiments.sealing import is_sealed, require_audio
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.privacy.signals import more_hidden
from crowdscribe.audio.samples import StoredAudio
from crowdscribe.errors import InputError

FOLDER = ".training"
_SOUNDS = "sounds"


def checkpoint_name(experiment: Experiment, key: str) -> str:
    return experiment.project.file_name(FOLDER, str(experiment.pk), key)


def kept_sound(experiment: Experiment, sound: str) -> StoredAudio:
    folder = experiment.project.file_name(FOLDER, str(experiment.pk), _SOUNDS)
    return StoredAudio(
        partial(load_samples, sound),
        lambda name, make: cached_file(f"{folder}/{content_key(sound, name)}", make),
    )


def require_clips(experiment: Experiment) -> None:
    require_audio(experiment)
    if is_sealed(experiment):
        raise InputError(
            "Something in its clips has been hidden since it began, and a model must not learn "
            "that. Start a new experiment, which leaves those clips out."
        )


@contextmanager
def a_turn_of(run: Run, experiment_id: int) -> Iterator[Experiment]:
    """A turn may write just after its experiment was cleared away, so it clears up again."""
    try:
        experiment = run.project.experiments.get(pk=experiment_id)
        require_clips(experiment)
        yield experiment
    finally:
        _clear(run.project, experiment_id)


@receiver(more_hidden)
def clear_soon(project: Project, **_: Any) -> None:
    """Call it whenever an experiment may have ended, or lost a clip."""
    if project.experiments.filter(base__isnull=False, findings__isnull=True).exists():
        clear_scratch().enqueue(project)


@job_kind("adaptation.clear_scratch", Queue.LONG)
def clear_scratch(run: Run) -> None:
    clear_unused(run.project)


def clear_unused(project: Project) -> None:
    folder = project.file_name(FOLDER)
    for pk in {name.removeprefix(folder).split("/")[1] for name in files_under(folder)}:
        _clear(project, int(pk))


def _clear(project: Project, experiment_id: int) -> None:
    folder = project.file_name(FOLDER, str(experiment_id))
    experiment = project.experiments.filter(pk=experiment_id, findings__isnull=True).first()
    if experiment and experiment.job and _can_go_on(experiment):
        if experiment.job.unfinished:
            return
        folder += f"/{_SOUNDS}"  # It can be resumed, from its checkpoint.
    for name in list(files_under(folder)):
        default_storage.delete(name)


def _can_go_on(experiment: Experiment) -> bool:
    try:
        require_clips(experiment)
    except InputError:
        return False
    return True
