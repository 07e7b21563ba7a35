"""The one way in which the editor changes a recording's clips.

No clip is changed or deleted. The old ones are marked as replaced, and keep their sound, HITs,
answers and gold, so people finish them and are paid as before.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, pairwise
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.clip_audio import MAX_CLIP_SECONDS
from crowdscribe.apps.corpus.drafts.store import store_drafts
from crowdscribe.apps.corpus.models import Clip, Recording
from crowdscribe.apps.editor.changes import CHANGED_MEANWHILE, locked_clips, record_sitting
from crowdscribe.apps.editor.lines import Basis, Line, line_of, lines_of
from crowdscribe.apps.editor.recutting.inheritance import (
    BY_A_PERSON,
    Share,
    Source,
    inherit_text,
    inherited_draft,
    shares_of,
)
from crowdscribe.apps.editor.tasks import cut_sounds
from crowdscribe.errors import InputError

LEAST_SECONDS = 0.1
SLACK_SECONDS = 0.002  # Times are rounded on their way through a page.


class Seen(NamedTuple):
    """A clip, and the text that it had when a change was asked for."""

    clip_id: int
    text: str


class NewClip(NamedTuple):
    start: float
    end: float
    shares: list[Share]


class Recut(NamedTuple):
    old: list[Line]
    new: list[Line]


@contextmanager
def as_seen(recording: Recording, seen: Sequence[Seen], by: User) -> Iterator[list[Clip]]:
    """A transaction with these clips locked, unless a person has changed one of them since."""
    with transaction.atomic():
        project = Project.objects.select_for_update(no_key=True).get(pk=recording.project_id)
        texts = {clip_id: " ".join(text.split()) for clip_id, text in seen}
        clips = locked_clips(project, texts, by)
        for clip in clips:
            if clip.recording_id != recording.pk:
                raise InputError(f"{clip} is not part of {recording}.")
            line = line_of(clip)
            typed_in = line.edited or line.basis == Basis.CHECKED
            if clip.replaced or (typed_in and line.text != texts[clip.pk]):
                raise InputError(CHANGED_MEANWHILE)
        yield clips


def beside(recording: Recording, clip: Clip) -> QuerySet[Clip]:
    """The other clips of its channel."""
    return recording.clips.filter(replaced=False, channel=clip.channel).exclude(pk=clip.pk)


def replace_clips(recording: Recording, new: Sequence[NewClip], by: User) -> Recut:
    """Within `as_seen`. The new clips keep the speaker, and whatever is hidden stays so."""
    for one in new:
        if not LEAST_SECONDS - SLACK_SECONDS <= one.end - one.start <= MAX_CLIP_SECONDS:
            most = f"{MAX_CLIP_SECONDS // 60} minutes"
            raise InputError(f"A clip lasts from {LEAST_SECONDS} seconds to {most}.")
    old = recording.clips.filter(pk__in={share.clip_id for one in new for share in one.shares})
    made = [_make(recording, one).pk for one in new]
    old.update(replaced=True)
    return _finished(recording, old, recording.clips.filter(pk__in=made), by)


def _make(recording: Recording, new: NewClip) -> Clip:
    sources = [Source(share) for share in new.shares]
    first = sources[0].clip
    clip = recording.clips.create(
        project=recording.project,
        name=_free_name(first),
        start=new.start,
        end=new.end,
        speaker_id=_speaker_of(sources),
        channel=first.channel,
        language=first.language,
        withdrawn=any(source.clip.withdrawn for source in sources),
        shares=new.shares,
    )
    for source in sources:
        elders = source.clip.stands_for.filter(start__lt=new.end, end__gt=new.start)
        clip.stands_for.add(source.clip, *elders)
    if draft := inherited_draft(clip, sources):
        store_drafts(recording.project, [draft])
    inherit_text(clip, sources)
    return clip


def _speaker_of(sources: Sequence[Source]) -> int | None:
    return next((one.clip.speaker_id for one in sources if one.clip.speaker_id), None)


def _has_parted_from_its_sources(heir: Clip) -> bool:
    """Someone has since checked it or them, or changed a speaker."""
    sources = [Source(share) for share in shares_of(heir)]
    checked = all(source.line.basis in BY_A_PERSON for source in sources)
    return heir.speaker_id != _speaker_of(sources) or checked != (
        line_of(heir).basis in BY_A_PERSON
    )


def _free_name(source: Clip) -> str:
    stem = re.sub(r"-\d+$", "", source.name) if source.shares else source.name[:240]
    taken = set(source.project.clips.filter(name__startswith=stem).values_list("name", flat=True))
    return next(name for number in count(1) if (name := f"{stem}-{number:02}") not in taken)


def swap(recording: Recording, seen: Sequence[Seen], back: Sequence[int], by: User) -> Recut:
    """Undo a change, or make it again: these clips give way to the replaced ones in `back`."""
    with as_seen(recording, seen, by) as going:
        coming = locked_clips(recording.project, back, by)
        undoing = _are_heirs(going, coming)
        if not (undoing or _are_heirs(coming, going)) or not all(one.replaced for one in coming):
            raise InputError("These clips did not replace each other.")
        if any(map(_has_parted_from_its_sources, going if undoing else coming)):
            raise InputError(CHANGED_MEANWHILE)
        old = recording.clips.filter(pk__in=[clip.pk for clip in going])
        if undoing and old.exclude(hits=None, assignments=None, gold=None).exists():
            raise InputError("That cannot be undone: a new clip has gold, or went to the crowd.")
        for clip in coming:
            others = beside(recording, clip).exclude(pk__in=old)
            for other in overlapping(others, clip.start, clip.end):
                if not overlapping(old, other.start, other.end).exists():
                    raise InputError(f"{other} now lies where {clip} was.")
        new = recording.clips.filter(pk__in=back)
        old.update(replaced=True)
        new.update(replaced=False)
        if any(clip.withdrawn for clip in going) and not any(clip.withdrawn for clip in coming):
            new.update(withdrawn=True)
        return _finished(recording, old, new, by)


def overlapping(clips: QuerySet[Clip], start: float, end: float) -> QuerySet[Clip]:
    return clips.filter(start__lt=end - SLACK_SECONDS, end__gt=start + SLACK_SECONDS)


def _are_heirs(heirs: Sequence[Clip], sources: Sequence[Clip]) -> bool:
    """Whether between them they have every word of the sources once, and no other."""
    taken = defaultdict(list)
    for heir in heirs:
        for share in shares_of(heir):
            taken[share.clip_id].append(share)
    return (
        all(heir.shares for heir in heirs)
        and taken.keys() == {source.pk for source in sources}
        and all(
            own[0].since is None
            and own[-1].until is None
            and all(one.until is not None and one.until == two.since for one, two in pairwise(own))
            for own in taken.values()
        )
    )


def _finished(recording: Recording, old: QuerySet[Clip], new: QuerySet[Clip], by: User) -> Recut:
    cut_sounds(recording_id=recording.pk).enqueue(recording.project)
    record_sitting(new[0], by)
    return Recut(lines_of(old), lines_of(new))
