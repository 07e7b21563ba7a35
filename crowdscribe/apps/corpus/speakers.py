"""A project's speakers. A name is one person, in whichever recordings it appears."""

import re
from collections.abc import Iterable
from itertools import count, islice

from django.db import transaction
from django.db.models import Count, F, Min, Q, QuerySet, Sum

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.models import MAX_NAME, Clip, Recording, Speaker
from crowdscribe.apps.corpus.signals import speaker_changed, speaker_renamed, speakers_found
from crowdscribe.errors import InputError
from crowdscribe.formats.tables.cells import composed
from crowdscribe.formats.writers.passage import numbered_speaker, one_line

UNNAMED = r"^Speaker [0-9]+$"


def check_names(kind: str, names: Iterable[str]) -> None:
    for name in names:
        if len(name) > MAX_NAME:
            raise InputError(f"the {kind} {name[:40]!r}… has a name over {MAX_NAME} characters")


def speakers_named(project: Project, names: Iterable[str | None]) -> dict[str | None, Speaker]:
    """The project's speakers by name, with any new ones among these made."""
    wanted = sorted({name for name in names if name})
    check_names("speaker", wanted)
    new = [Speaker(project=project, name=name) for name in wanted]
    Speaker.objects.bulk_create(new, ignore_conflicts=True)
    by_name: dict[str | None, Speaker] = {one.name: one for one in project.speakers.all()}
    speakers_found.send(Speaker, project=project, by_name=by_name)
    return by_name


@transaction.atomic
def new_speakers(project: Project, how_many: int) -> list[Speaker]:
    """The numbers run on through the project: a new recording's people are not an old one's."""
    if not how_many:
        return []
    _lock(project)
    taken = project.speakers.filter(name__regex=UNNAMED).values_list("name", flat=True)
    numbers = (int(name.split()[1]) for name in taken if len(name) < 20)
    names = list(islice(map(numbered_speaker, count(max(numbers, default=0))), how_many))
    speakers = speakers_named(project, names)
    return [speakers[name] for name in names]


def is_unnamed(speaker: Speaker) -> bool:
    return bool(re.search(UNNAMED, speaker.name))


def speakers_heard(project: Project, recording: Recording | None = None) -> QuerySet[Speaker]:
    """In order of appearance, each with its `clip_count`, `recording_count` and `seconds`."""
    heard = Q(clips__replaced=False) & (Q(clips__recording=recording) if recording else Q())
    return (
        project.speakers.filter(heard)
        .annotate(
            clip_count=Count("clips"),
            recording_count=Count("clips__recording", distinct=True),
            seconds=Sum(F("clips__end") - F("clips__start")),
            first_clip=Min("clips__pk"),
        )
        .order_by("first_clip")
    )


def samples_of(speaker: Speaker, recording: Recording | None = None) -> QuerySet[Clip]:
    """Their longest clips, which are the surest to be theirs."""
    clips = speaker.clips.filter(replaced=False).exclude(audio="")
    clips = clips.filter(recording=recording) if recording else clips
    return clips.order_by(F("start") - F("end"), "pk")[:2]


@transaction.atomic
def give_clips_to(clips: Iterable[Clip], name: str | None) -> None:
    """The speaker is made if the name is new, and one who is left with no clip is forgotten."""
    if not (clips := list(clips)):
        return
    project, name = _lock(clips[0].project), _tidied(name or "")
    speaker = speakers_named(project, [name]).get(name)
    for group in in_groups([clip.pk for clip in clips]):
        changing = project.clips.filter(pk__in=group).exclude(speaker=speaker)
        before = dict(changing.values_list("pk", "speaker"))
        changing.update(speaker=speaker)
        project.speakers.filter(pk__in=before.values(), clips=None).delete()
        speaker_changed.send(Clip, clip_ids=list(before))
    for clip in clips:
        clip.speaker = speaker


@transaction.atomic
def rename_speaker(speaker: Speaker, name: str, by: User | None) -> None:
    """A name in use is refused: two people who are both called Patient must not become one."""
    project, name = _lock(speaker.project, speaker), _tidied(name)
    if not name:
        raise InputError("A speaker needs a name.")
    check_names("speaker", [name])
    if name == speaker.name:
        return
    if namesake := project.speakers.filter(name=name).first():
        if namesake.clips.filter(replaced=False).exists():
            raise InputError(
                f"The project already has a speaker called {name}. "
                "Merge the two if they are one person, or else choose another name."
            )
        _absorb(namesake, speaker)
    old_name, speaker.name = speaker.name, name
    speaker.save(update_fields=["name"])
    speaker_renamed.send(Speaker, speaker=speaker, old_name=old_name)
    audit.record(project, by, "named a speaker", f"speaker {speaker.pk}")


@transaction.atomic
def merge_speakers(speaker: Speaker, into: Speaker, by: User | None) -> None:
    project = _lock(speaker.project, speaker, into)
    if speaker == into:
        raise InputError("Choose someone else to merge this speaker with.")
    audit.record(project, by, "merged two speakers", f"speaker {speaker.pk} into {into.pk}")
    _absorb(speaker, into)


def _absorb(speaker: Speaker, into: Speaker) -> None:
    speaker.clips.update(speaker=into)
    speaker.delete()
    speaker_renamed.send(Speaker, speaker=into, old_name=speaker.name)


def _lock(project: Project, *speakers: Speaker) -> Project:
    locked = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    for speaker in speakers:
        if not locked.speakers.filter(pk=speaker.pk).exists():
            raise InputError(f"{speaker} has just been merged with someone, or deleted.")
    return locked


def _tidied(name: str) -> str:
    return " ".join(composed(one_line(name)).split())
