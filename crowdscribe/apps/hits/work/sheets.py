"""What someone is shown of a clip's draft. It is made when they are given the clip, and kept."""

from functools import lru_cache
from random import SystemRandom
from typing import Any

from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.hits.care import care_of
from crowdscribe.apps.hits.models import Assignment, Batch
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.reviewing.doubts import Doubted, Kind
from crowdscribe.fusion.reviewing.planting import vocabulary_of
from crowdscribe.fusion.reviewing.sheets import Sheet, make_sheet

_DRAFTS_FOR_DECOYS = 500


def new_sheet(turn: Assignment) -> dict[str, Any] | None:
    """None where the clip is to be typed blind."""
    batch = turn.batch
    if batch.kind == Kind.BLIND or turn.purpose == Assignment.Purpose.ENTRY:
        return None
    draft = Draft.objects.select_related("clip").filter(clip=turn.clip_id).first()
    if draft is None:
        return None
    random, language = SystemRandom(), draft.clip.language
    version = batch.drafts_hidden_at or batch.created_at
    planting = random.random() < care_of(turn.transcriber).planting_rate
    vocabulary = _vocabulary(batch, version, language) if planting else None
    doubted = Doubted(draft.whole(), Trust(*batch.trust))
    sheet = make_sheet(Kind(batch.kind), doubted, vocabulary, language, random)
    return sheet.to_json() if sheet else None


def for_the_page(sheet: Sheet | None) -> dict[str, Any]:
    """All of a sheet that a template may have. Nothing in it tells which error was planted."""
    if sheet is None:
        return {}
    if sheet.kind == Kind.SETTLE:
        return {"gaps": sheet.questions()}
    marks = [{"at": doubt.first, "start": doubt.start, "end": doubt.end} for doubt in sheet.doubts]
    return {"to_correct": {"words": sheet.shown_words(), "marks": marks}}


@lru_cache(maxsize=16)
def _vocabulary(batch: Batch, version: object, language: str) -> list[str]:
    """The batch's own, since its people may hear no other. An id alone may be used again."""
    drafts = Draft.objects.filter(clip__hits__batch=batch, clip__language=language).only("detail")
    return vocabulary_of(draft.whole() for draft in drafts[:_DRAFTS_FOR_DECOYS])
