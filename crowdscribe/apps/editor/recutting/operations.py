"""Split, join and retime."""

from collections.abc import Sequence

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.editor.changes import CHANGED_MEANWHILE, locked_clips
from crowdscribe.apps.editor.lines import line_of
from crowdscribe.apps.editor.recutting.inheritance import Share
from crowdscribe.apps.editor.recutting.replacing import (
    LEAST_SECONDS,
    SLACK_SECONDS,
    NewClip,
    Recut,
    Seen,
    as_seen,
    beside,
    overlapping,
    replace_clips,
)
from crowdscribe.apps.editor.word_places import WordPlaces
from crowdscribe.apps.hits.models import Report
from crowdscribe.errors import InputError


def split(
    recording: Recording, seen: Seen, position: int | None, seconds: float | None, by: User
) -> Recut:
    """The text at this character, and the sound at this time. Either follows from the other."""
    with as_seen(recording, [seen], by) as (clip,):
        between_words = seconds
        if position is not None:
            if line_of(clip).text != seen.text:
                raise InputError(CHANGED_MEANWHILE)
            between_words = WordPlaces(clip, seen.text).pause_at(position)
        if between_words is None:
            raise InputError("Split a clip between two of its words, or at a time within it.")
        if seconds is None:
            seconds = min(max(between_words, clip.start + LEAST_SECONDS), clip.end - LEAST_SECONDS)
        halves = [
            NewClip(clip.start, round(seconds, 3), [Share(clip.pk, until=between_words)]),
            NewClip(round(seconds, 3), clip.end, [Share(clip.pk, since=between_words)]),
        ]
        reports = Report.objects.filter(problem=Report.Problem.SEVERAL_SPEAKERS)
        reports.filter(assignment__clip=clip).update(settled=True)
        return replace_clips(recording, halves, by)


def join(recording: Recording, seen: Sequence[Seen], by: User) -> Recut:
    """The pauses between them become part of the clip."""
    with as_seen(recording, seen, by) as clips:
        if len(clips) < 2 or len({clip.channel for clip in clips}) > 1:
            raise InputError("Join two or more clips of one channel.")
        others = beside(recording, clips[0]).exclude(pk__in=[clip.pk for clip in clips])
        if others.filter(start__gt=clips[0].start, start__lt=clips[-1].start).exists():
            raise InputError("Another clip lies between these.")
        end = max(clip.end for clip in clips)
        whole = NewClip(clips[0].start, end, [Share(clip.pk) for clip in clips])
        return replace_clips(recording, [whole], by)


def retime(recording: Recording, seen: Seen, start: float, end: float, by: User) -> Recut:
    """A neighbour gives way. Each clip keeps its words."""
    with as_seen(recording, [seen], by) as (clip,):
        if start < 0 or end > max(recording.seconds or 0, clip.end) + SLACK_SECONDS:
            raise InputError("Those times are not within the recording.")
        if start >= clip.end or end <= clip.start:
            raise InputError("A clip must keep some of its sound.")
        already = overlapping(beside(recording, clip), clip.start, clip.end)
        in_the_way = overlapping(beside(recording, clip), start, end).exclude(pk__in=already)
        new = [NewClip(start, end, [Share(clip.pk)])]
        for other in locked_clips(clip.project, list(in_the_way.values_list("pk", flat=True)), by):
            left = (other.start, start) if other.start < clip.start else (end, other.end)
            if left[1] - left[0] < LEAST_SECONDS:
                raise InputError("That would leave nothing of the next clip. Join them instead.")
            new.append(NewClip(*left, [Share(other.pk)]))
        return replace_clips(recording, new, by)
