"""Each clip's text as it stands: the best that there is."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.jobs.cache import content_key

SECONDS_IN_A_WINDOW = 300


class Basis(StrEnum):
    """What a text rests on."""

    NOTHING = "nothing"
    MACHINE = "machine"
    CROWD = "crowd"
    GOLD = "gold"
    CHECKED = "checked"  # by a requester
    IN_HAND = "in-hand"  # The reader is transcribing it, and so may not see it.


class Line(NamedTuple):
    id: int
    start: float
    end: float
    speaker: str | None
    channel: int | None
    text: str
    basis: Basis
    edited: bool  # A requester has changed some words, and not vouched for the rest.
    confidence: float | None


def current_clips(project: Project) -> QuerySet[Clip]:
    return project.clips.filter(replaced=False)


def lines_of(clips: QuerySet[Clip], in_hand: Collection[int] = ()) -> list[Line]:
    edited = ExpressionWrapper(Q(consensus__edit__isnull=False), BooleanField())
    fused = [f"consensus__{name}" for name in ("readable", "checked", "corrected", "confidence")]
    rows = clips.order_by("recording", "start", "pk").values_list(
        "pk", "start", "end", "speaker__name", "channel", "gold", "draft__text", *fused, edited
    )
    return [_line(row, in_hand) for row in rows]


def line_of(clip: Clip) -> Line:
    return lines_of(Clip.objects.filter(pk=clip.pk))[0]


def _line(row: tuple[Any, ...], in_hand: Collection[int]) -> Line:
    pk, start, end, speaker, channel, gold, draft, text, checked, corrected, sure, edited = row
    basis = Basis.CHECKED if corrected else Basis.CROWD if checked else Basis.MACHINE
    if pk in in_hand:
        text, basis, edited, sure = "", Basis.IN_HAND, False, None
    elif basis == Basis.MACHINE and gold is not None:
        text, basis, edited, sure = " ".join(gold.split()), Basis.GOLD, False, 1.0
    elif text is None:
        text, basis = draft or "", Basis.NOTHING if draft is None else basis
    return Line(pk, start, end, speaker, channel, text, basis, bool(edited), sure)


def in_windows(lines: Iterable[Line]) -> dict[str, list[Line]]:
    """A few minutes' lines under a name that changes with them, so that a page asks for no more."""
    windows = defaultdict(list)
    for line in lines:
        windows[line.start // SECONDS_IN_A_WINDOW].append(line)
    return {content_key(own)[:10]: own for own in windows.values()}
