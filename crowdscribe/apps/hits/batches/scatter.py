"""Scattering: nobody gets neighbouring clips of a recording, or more than a share of it.

All that a person was ever given counts, in any batch, even what they skipped or let run out.
A claim reads that under their own row's lock, so two tabs cannot both take the last of a share.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from django.db.models import Q, QuerySet

from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.common.prepared import Argument, Prepared
from crowdscribe.apps.corpus.excerpt import CONTEXT_SECONDS
from crowdscribe.apps.corpus.models import Clip, Cutting
from crowdscribe.apps.hits.models import Assignment, Batch, Hit, Transcriber
from crowdscribe.redaction import scattering
from crowdscribe.redaction.scattering import Hearing, Layout, Place, Wanted

Scatter = Batch.Scatter

_LAYOUT_KEPT = 60  # seconds. Clips are seldom cut again, and a claim must not read them all.
_MOST_COUNTED = 2000  # HITs, for the number that a transcriber is shown
_TURNS_AT_CUT_CLIPS = (
    Assignment.objects.filter(clip__recording__isnull=False)
    .exclude(clip__recording__cutting=Cutting.WHOLE)
    .values_list("clip", "clip__recording", "clip__start", "clip__end")
)
_TURNS_AT_RECORDING = Prepared(
    _TURNS_AT_CUT_CLIPS.filter(
        transcriber=Argument("person"), clip__recording=Argument("recording")
    )
)


def usual_scatter(batch: Batch, recruiting: bool = False) -> Scatter:
    """Until a link lets the public in, a small team must be able to finish by itself."""
    if batch.audience == Batch.Audience.MEMBERS:
        return Scatter.VISITORS
    has_link = batch.project.public_links.filter(active=True).exists()
    public = has_link or recruiting or batch.audience == Batch.Audience.VISITORS
    return Scatter.EVERYONE if public else Scatter.VISITORS


def is_scattered(batch: Batch, transcriber: Transcriber) -> bool:
    visitor = transcriber.user_id is None
    return batch.scatter == Scatter.EVERYONE or (batch.scatter == Scatter.VISITORS and visitor)


def allowed_clips(transcriber: Transcriber, batch: Batch, prefix: str = "") -> Q:
    """For clips, or with the prefix clip__ for HITs. One that they have had may come again."""
    if not is_scattered(batch, transcriber):
        return Q()
    hearings, own = _hearings(transcriber, batch)
    full = [recording for recording, one in hearings.items() if one.is_full]
    barred = {clip for one in hearings.values() if not one.is_full for clip in one.barred()}
    unheard = ~Q(**{f"{prefix}recording__in": full}) & ~Q(**{f"{prefix}pk__in": barred - own})
    return unheard | Q(**{f"{prefix}pk__in": own}) if full else unheard


def may_hear(transcriber: Transcriber, batch: Batch, clip: int, recording: int | None) -> bool:
    """As `allowed_clips`, for one clip that is new to them."""
    if recording is None or not is_scattered(batch, transcriber):
        return True
    turns = _TURNS_AT_RECORDING(person=transcriber.pk, recording=recording)
    if not (heard := [(start, end) for *_, start, end in turns]):
        return True
    return Hearing(_layout_now(recording, batch), batch.scatter_share / 100, heard).allows(clip)


def how_many_of(hits: QuerySet[Hit], transcriber: Transcriber, batch: Batch) -> int:
    """How many of these they could take, one after another."""
    if not is_scattered(batch, transcriber):
        return hits.count()
    hearings, own = _hearings(transcriber, batch)
    rows = hits.values_list("clip", "clip__recording", "clip__recording__cutting")
    return sum(1 for _ in _one_after_another(rows[:_MOST_COUNTED], batch, hearings, own))


def scattered(clips: QuerySet[Clip], batch: Batch) -> Iterator[int]:
    """Those that a newcomer may have, one after another."""
    rows = clips.values_list("pk", "recording", "recording__cutting")
    return _one_after_another(rows[:_MOST_COUNTED], batch, {}, set())


def _one_after_another(
    rows: Iterable[tuple[int, int | None, str | None]],
    batch: Batch,
    hearings: dict[int, Hearing],
    own: set[int],
) -> Iterator[int]:
    for clip, recording, cutting in rows:
        if recording and cutting != Cutting.WHOLE and clip not in own:
            if recording not in hearings:
                share = batch.scatter_share / 100
                hearings[recording] = Hearing(_layout_now(recording, batch), share)
            if not hearings[recording].allows(clip):
                continue
            hearings[recording].add(_layout_now(recording, batch).offered.get(clip, (0, 0)))
        yield clip


def people_needed(share_percent: int, answers: Mapping[int, int]) -> int:
    """For these answers to each clip, in the order of their HITs. People do every recording."""
    recording_of: dict[int, int] = {}
    for group in in_groups(list(answers)):
        cut = Clip.objects.filter(pk__in=group, recording__isnull=False, replaced=False)
        recording_of.update(
            cut.exclude(recording__cutting=Cutting.WHOLE).values_list("pk", "recording")
        )
    wanted = defaultdict(list)
    for clip, count in answers.items():
        if clip in recording_of:
            wanted[recording_of[clip]].append(Wanted(clip, count))
    needs = (
        scattering.people_needed(_layout(pk), share_percent / 100, w) for pk, w in wanted.items()
    )
    return max([*needs, *answers.values()], default=0)


def _hearings(transcriber: Transcriber, batch: Batch) -> tuple[dict[int, Hearing], set[int]]:
    """By recording, and the clips that they have had."""
    rows: Iterable[tuple[int, int, float, float]] = _TURNS_AT_CUT_CLIPS.filter(
        transcriber=transcriber.pk
    )
    heard: dict[int, list[Place]] = defaultdict(list)
    for _, recording, start, end in rows:
        heard[recording].append((start, end))
    share = batch.scatter_share / 100
    hearings = {pk: Hearing(_layout_now(pk, batch), share, own) for pk, own in heard.items()}
    return hearings, {row[0] for row in rows}


def _layout_now(recording: int, batch: Batch) -> Layout:
    return _kept_layout(recording, batch.created_at, time.monotonic() // _LAYOUT_KEPT)


@lru_cache(maxsize=1024)
def _kept_layout(recording: int, launched: object, period: float) -> Layout:
    return _layout(recording)


def _layout(recording: int) -> Layout:
    """Two clips whose contexts would meet are neighbours too."""
    clips = Clip.objects.filter(recording=recording)
    current, replaced = (
        {pk: (start, end) for pk, start, end in some.values_list("pk", "start", "end")}
        for some in (clips.filter(replaced=False), clips.filter(replaced=True, hits__closed=False))
    )
    return Layout(current, 2 * CONTEXT_SECONDS, replaced)
