"""Brings answers given elsewhere into a project: all of them, or none."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction
from django.db.models import F

from crowdscribe.accounts.membership import create_project, find_project, give_to
from crowdscribe.accounts.models import Project, User
from crowdscribe.corpus.clip_audio import delete_unused_sounds, read_whole_clip, store_samples
from crowdscribe.corpus.models import Clip
from crowdscribe.corpus.speakers import check_names, speakers_named
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.hits.answers import RESPONSE_FIELDS
from crowdscribe.hits.models import Assignment, Batch, Hit, Transcriber
from crowdscribe.jobs.cache import in_groups
from crowdscribe.speech.audio import SAMPLE_RATE


@dataclass(frozen=True)
class StoredSound:
    name: str
    seconds: float


@contextmanager
def project_to_fill(name: str, language: str, owner_name: str | None) -> Iterator[Project]:
    """The project of that name, or a new one that goes again if the import fails."""
    owner = User.objects.filter(username=owner_name).first() if owner_name else None
    if owner_name and owner is None:
        raise InputError(f"there is no user called {owner_name!r}")
    if project := find_project(name):
        if owner and project.owner not in (None, owner):
            raise InputError(f"{project} already belongs to {project.owner}")
        yield project
        if owner:
            give_to(project, owner)
        return
    if not 0 < len(name.strip()) <= 100:
        raise InputError("a project's name has 1 to 100 characters")
    project = create_project(Project(name=name, language=language[:20]), owner)
    try:
        yield project
    except BaseException:
        delete_unused_sounds(project)
        project.delete()
        raise


def store_sounds(
    project: Project, files: Mapping[str, Path], report: Callable[[float], None]
) -> dict[str, StoredSound]:
    """Store the audio of the clips that have none yet."""
    heard = set(project.clips.exclude(audio="").values_list("name", flat=True))
    sounds = {}
    for done, (clip, path) in enumerate(files.items()):
        if clip not in heard:
            report(done / len(files))
            samples = read_whole_clip(path, str(path), allow_silence=True)
            sounds[clip] = StoredSound(store_samples(project, samples), len(samples) / SAMPLE_RATE)
    return sounds


@transaction.atomic
def import_answers(
    project: Project, answers: Sequence[Answer], sounds: Mapping[str, StoredSound], file_name: str
) -> int:
    """Add the answers that the project lacks, and return how many those were."""
    Project.objects.select_for_update().get(pk=project.pk)
    _add_clips(project, answers, sounds)
    new = _not_yet_stored(project, answers, file_name)
    if new:
        batch, _ = project.batches.get_or_create(
            imported=True,
            defaults={
                "name": "Imported answers",
                "instructions": "",
                "assignments_per_hit": 1,
                "answer_budget": 0,
                "reward": 0,
            },
        )
        add_to_batch(batch, new)
        project.batches.filter(pk=batch.pk).update(answer_budget=F("answer_budget") + len(new))
    return len(new)


def _add_clips(
    project: Project, answers: Sequence[Answer], sounds: Mapping[str, StoredSound]
) -> None:
    speaker_of = dict.fromkeys(answer.clip for answer in answers)
    speaker_of |= {answer.clip: answer.speaker for answer in answers if answer.speaker}
    check_names("clip", speaker_of)
    speakers = speakers_named(project, speaker_of.values())
    known = {clip.name: clip for clip in project.clips.all()}
    new = []
    for name, speaker in speaker_of.items():
        clip = known.get(name) or Clip(project=project, name=name, language=project.language)
        if name in sounds:
            clip.audio, clip.end = sounds[name].name, sounds[name].seconds
        gains_speaker = speaker is not None and clip.speaker_id is None
        if gains_speaker:
            clip.speaker = speakers.get(speaker)
        if clip.pk is None:
            new.append(clip)
        elif name in sounds or gains_speaker:
            clip.save(update_fields=["audio", "end", "speaker"])
    Clip.objects.bulk_create(new, batch_size=2000)


def _not_yet_stored(project: Project, answers: Sequence[Answer], file_name: str) -> list[Answer]:
    rows = Assignment.objects.filter(clip__project=project).values_list(
        "clip__name", "transcriber__name", "text"
    )
    stored = {(clip, worker): text for clip, worker, text in rows.iterator()}
    for answer in answers:
        if stored.get((answer.clip, answer.worker), answer.text).split() != answer.text.split():
            raise InputError(
                f"{file_name}: worker {answer.worker!r} already has another answer to clip "
                f"{answer.clip!r} in this project; nothing was imported"
            )
    return [answer for answer in answers if (answer.clip, answer.worker) not in stored]


def add_to_batch(batch: Batch, answers: Sequence[Answer]) -> None:
    """Store finished answers to the project's clips. A HIT with too few stays open."""
    project = batch.project
    workers = list(dict.fromkeys(answer.worker for answer in answers))
    check_names("worker", workers)
    check_names("language", {answer.language or "" for answer in answers})
    Transcriber.objects.bulk_create(
        [Transcriber(project=project, name=name) for name in workers], ignore_conflicts=True
    )
    transcriber_id = dict(project.transcribers.values_list("name", "pk"))
    clip_id = dict(project.clips.values_list("name", "pk"))
    counts = Counter(clip_id[answer.clip] for answer in answers)
    before = dict(batch.hits.values_list("clip", "answered"))
    hits = []
    for clip, count in counts.items():
        answered = before.get(clip, 0) + count
        wanted = max(answered, batch.assignments_per_hit)
        numbers = {"answered": answered, "wanted": wanted, "places": wanted - answered}
        hits.append(Hit(batch=batch, clip_id=clip, **numbers))
    Hit.objects.bulk_create(
        hits,
        batch_size=2000,
        update_conflicts=True,
        unique_fields=["batch", "clip"],
        update_fields=["answered", "wanted", "places"],
    )
    hit_id = dict(batch.hits.values_list("clip", "pk"))
    for group in in_groups(answers):
        Assignment.objects.bulk_create(
            Assignment(
                batch_id=batch.pk,
                hit_id=hit_id[clip_id[answer.clip]],
                clip_id=clip_id[answer.clip],
                transcriber_id=transcriber_id[answer.worker],
                status=Assignment.Status.SUBMITTED,
                language=answer.language or "",
                **{field: getattr(answer, field) for field in RESPONSE_FIELDS},
            )
            for answer in group
        )
