"""Saving what a requester types. Each save names the text that it started from."""

from collections.abc import Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from django.db import transaction

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.consensus.models import Consensus, Method
from crowdscribe.apps.consensus.store import columns_of
from crowdscribe.apps.corpus.models import Clip, Draft
from crowdscribe.apps.editor.changes import locked_clips, record_sitting
from crowdscribe.apps.editor.lines import Basis, Line, line_of
from crowdscribe.apps.review.corrections import check_transcript, store_correction, store_edit
from crowdscribe.fusion import consensus
from crowdscribe.fusion.rewording import unfused
from crowdscribe.text.merging import merge

NEVER_FUSED = datetime(2000, 1, 1, tzinfo=UTC)
_UNRATED_CONFIDENCE = 0.9  # of a draft, for the moment until it is fused


class Typed(NamedTuple):
    clip_id: int
    base: str
    text: str
    checked: bool | None = None  # None leaves it as it is
    unanswered: Sequence[str] = ()  # earlier saves from the same base, which may have been stored


class Outcome(StrEnum):
    SAVED = "saved"
    MERGED = "merged"  # with what has changed since its base
    CONFLICT = "conflict"  # Nothing was stored.


class Saved(NamedTuple):
    outcome: Outcome
    line: Line  # as it now stands; of another clip, if this one has been replaced


@transaction.atomic
def save_texts(project: Project, typed: Sequence[Typed], by: User) -> list[Saved]:
    for one in typed:
        check_transcript(one.text)
    clips = {clip.pk: clip for clip in locked_clips(project, [one.clip_id for one in typed], by)}
    return [_save(clips[one.clip_id], one, by) for one in typed]


def _save(clip: Clip, typed: Typed, by: User) -> Saved:
    if clip.replaced:
        return _save_in_stand_in(clip, typed, by)
    line, base, text = line_of(clip), _tidy(typed.base), _tidy(typed.text)
    if line.text in map(_tidy, typed.unanswered):
        base = line.text
    merged = merge(base, text, line.text)
    # A person's words are never overruled unseen. A draft's or the crowd's are.
    if merged.clashed and (line.edited or line.basis in (Basis.CHECKED, Basis.GOLD)):
        return Saved(Outcome.CONFLICT, line)
    as_seen = merged.text == text
    checked = typed.checked if as_seen else None  # Nobody vouches for words they have not seen.
    if merged.text != line.text or checked not in (None, line.basis == Basis.CHECKED):
        check_transcript(merged.text)
        write(clip, merged.text, checked)
        record_sitting(clip, by)
    return Saved(Outcome.SAVED if as_seen else Outcome.MERGED, line_of(clip))


def _save_in_stand_in(clip: Clip, typed: Typed, by: User) -> Saved:
    """Someone has split, joined or retimed the clip meanwhile."""
    ids = list(clip.stand_ins.filter(replaced=False).values_list("pk", flat=True))
    base, text = _tidy(typed.base), _tidy(typed.text)
    for heir in locked_clips(clip.project, ids, by):
        theirs = line_of(heir).text
        merged = merge(base, text, theirs)
        has_it_all = len(merged.text) - len(theirs) == len(text) - len(base)
        if has_it_all and not (merged.clashed or heir.replaced) and merged.text != theirs:
            return Saved(Outcome.MERGED, _save(heir, Typed(heir.pk, theirs, merged.text), by).line)
    return Saved(Outcome.MERGED if base == text else Outcome.CONFLICT, line_of(clip))


def write(clip: Clip, text: str, checked: bool | None) -> None:
    """With the clip locked. It counts as checked if that is said, or no word is a machine's."""
    stored = Consensus.objects.filter(clip=clip).first() or row_for(clip, not_yet_fused(clip))
    fused = stored.detail["readable"]
    if clip.gold is not None and not stored.checked:
        if not checked and text == _tidy(clip.gold):
            return store_edit(stored, fused)
        checked = True
    elif checked is None:
        checked = stored.corrected if fused else bool(text)
    return store_correction(stored, text) if checked else store_edit(stored, text)


def not_yet_fused(clip: Clip) -> consensus.Consensus:
    draft = Draft.objects.filter(clip=clip).first()
    text, confidence = (draft.text, draft.confidence) if draft else ("", None)
    return unfused(text, clip.language, confidence or _UNRATED_CONFIDENCE, checked=False)


def row_for(clip: Clip, fused: consensus.Consensus) -> Consensus:
    """Not yet saved. Any fusion will be newer."""
    detail, columns = fused.to_json(), columns_of(fused)
    return Consensus(clip=clip, method=Method.BEST, detail=detail, as_of=NEVER_FUSED, **columns)


def _tidy(text: str) -> str:
    return " ".join(text.split())
