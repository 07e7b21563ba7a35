"""Stores answers given elsewhere as a project's clips, transcribers, HITs and assignments."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter

from django.db import transaction
from django.db.models import F

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.clip_audio import original_sound
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.corpus.speakers import check_names, speakers_named
from crowdscribe.apps.exchange.imports.audio import StoredSound, other_audio
from crowdscribe.apps.exchange.imports.bulk_insert import insert_rows
from crowdscribe.apps.hits.counted_answers import RESPONSE_FIELDS
from crowdscribe.apps.hits.models import Assignment, Batch, Hit, Transcriber
from crowdscribe.apps.privacy.concealing import conceal_brought
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.tables.reader import shown

Status = Assignment.Status
Turn = tuple[str, str]  # a clip and a worker
Decisions = Mapping[Turn, Status]


@transaction.atomic
def import_answers(
    project: Project,
    answers: Sequence[Answer],
    sounds: Mapping[str, StoredSound],
    file_name: str,
    decisions: Decisions | None = None,
) -> int:
    """Add the answers that the project lacks, and return how many those were."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    new = not_yet_stored(project, answers, file_name)
    _add_clips(project, answers, sounds, file_name)
    if new:
        terms = {"instructions": "", "assignments_per_hit": 1, "answer_budget": 0, "reward": 0}
        batch, _ = project.batches.get_or_create(
            imported=True, defaults={"name": "Imported answers", **terms}
        )
        counted = add_to_batch(batch, new, decisions)
        project.batches.filter(pk=batch.pk).update(answer_budget=F("answer_budget") + counted)
    brought = {answer.clip for answer in new} | set(sounds)
    clips = project.clips.values_list("pk", "name")
    conceal_brought(project, [pk for pk, name in clips if name in brought])
    return len(new)


def not_yet_stored(project: Project, answers: Sequence[Answer], file_name: str) -> list[Answer]:
    """Also refuses what could not be stored."""
    check_names("clip", {answer.clip for answer in answers})
    check_names("worker", {answer.worker for answer in answers})
    check_names("speaker", {answer.speaker or "" for answer in answers})
    check_names("language", {answer.language or "" for answer in answers})
    new = {(answer.clip, answer.worker): answer for answer in answers}
    stored = Assignment.objects.filter(clip__project=project)
    for clip, worker, text, digest in stored.values_list(
        "clip__name", "transcriber__name", "text", "sent_digest"
    ).iterator():
        answer = new.pop((clip, worker), None)
        other = answer and answer.text != text and answer.text.split() != text.split()
        if answer and other and Assignment.digest(answer.text) != digest:
            raise InputError(
                f"{file_name}: worker {shown(worker)} already has another answer to clip "
                f"{shown(clip)} in this project; nothing was imported"
            )
    at_work = project.transcribers.exclude(user=None, external_id="").values_list("name", flat=True)
    if namesakes := set(at_work) & {worker for _, worker in new}:
        raise InputError(
            f"{file_name}: worker {shown(min(namesakes))} has the name of someone who works in "
            "this project; rename them in the file, or import it into another project"
        )
    return list(new.values())


def _add_clips(
    project: Project, answers: Sequence[Answer], sounds: Mapping[str, StoredSound], file_name: str
) -> None:
    speaker_of = dict.fromkeys(answer.clip for answer in answers)
    speaker_of |= {answer.clip: answer.speaker for answer in answers if answer.speaker}
    speaker_id = {
        name: one.pk for name, one in speakers_named(project, speaker_of.values()).items()
    }
    known = project.clips.values_list("name", "pk", "speaker", "audio")
    for name, pk, speaker, audio in list(known):
        if name in speaker_of:
            given = speaker_id.get(speaker_of.pop(name))
            if given and speaker is None:
                Clip.objects.filter(pk=pk).update(speaker=given)
            if name in sounds and not audio:
                Clip.objects.filter(pk=pk).update(audio=sounds[name].name, end=sounds[name].seconds)
            elif name in sounds and original_sound(audio) != sounds[name].name:
                raise other_audio(file_name, name)  # from an import at the same time
    silence = StoredSound("", 0)
    rows = (
        (name, speaker_id.get(speaker), (sound := sounds.get(name, silence)).name, sound.seconds)
        for name, speaker in speaker_of.items()
    )
    template = Clip(project=project, language=project.language)
    insert_rows(template, ["name", "speaker", "audio", "end"], rows)


def add_to_batch(
    batch: Batch, answers: Sequence[Answer], decisions: Decisions | None = None
) -> int:
    """Store finished answers to the project's clips. Returns how many of them count."""
    project, decisions = batch.project, decisions or {}
    workers = dict.fromkeys(answer.worker for answer in answers)
    Transcriber.objects.bulk_create(
        [Transcriber(project=project, name=name) for name in workers],
        batch_size=2000,
        ignore_conflicts=True,
    )
    transcriber_id = dict(project.transcribers.values_list("name", "pk"))
    clip_id = dict(project.clips.values_list("name", "pk"))
    statuses = [decisions.get((a.clip, a.worker), Status.SUBMITTED).value for a in answers]
    counts: Counter[int] = Counter()
    for answer, status in zip(answers, statuses, strict=True):
        counts[clip_id[answer.clip]] += status != Status.REJECTED
    _count_in_hits(batch, counts)
    hit_id = dict(batch.hits.values_list("clip", "pk"))
    response = attrgetter(*RESPONSE_FIELDS)
    rows = (
        (
            (clip := clip_id[answer.clip]),
            hit_id[clip],
            transcriber_id[answer.worker],
            status,
            answer.language or "",
            *response(answer),
        )
        for answer, status in zip(answers, statuses, strict=True)
    )
    columns = ["clip", "hit", "transcriber", "status", "language", *RESPONSE_FIELDS]
    insert_rows(Assignment(batch=batch), columns, rows)
    return counts.total()


def _count_in_hits(batch: Batch, counts: Mapping[int, int]) -> None:
    """A new HIT with fewer answers than its batch wants stays open. An imported one never is."""
    hit_id = dict(batch.hits.values_list("clip", "pk"))
    hits_by_count = defaultdict(list)
    for clip in counts.keys() & hit_id.keys():
        hits_by_count[counts[clip]].append(hit_id[clip])
    for count, ids in hits_by_count.items():
        for group in in_groups(ids):
            more = {field: F(field) + count for field in ("answered", "wanted")}
            Hit.objects.filter(pk__in=group).update(**more)
    least = 0 if batch.imported else batch.assignments_per_hit
    rows = (
        (clip, count, max(count, least), max(least - count, 0))
        for clip, count in counts.items()
        if clip not in hit_id
    )
    insert_rows(Hit(batch=batch), ["clip", "answered", "wanted", "places"], rows)
