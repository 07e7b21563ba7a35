"""What was hidden, for requesters alone."""

from typing import Any

from crowdscribe.apps.corpus.clip_audio import load_samples, original_sound
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.privacy.clip_texts import ANSWER, CORRECTION, GOLD, ClipTexts
from crowdscribe.apps.privacy.concealing import clips_under
from crowdscribe.apps.privacy.labels import CLIP
from crowdscribe.apps.privacy.models import Stretch
from crowdscribe.apps.privacy.originals import Cell, original_draft
from crowdscribe.audio.files import playback_bytes
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.redaction.timeline import Span
from crowdscribe.text.words import join_words

_AROUND = 1.5  # seconds


def clip_of(stretch: Stretch) -> Clip | None:
    """The one that has most of it."""
    clips = clips_under(stretch).filter(replaced=False).exclude(audio="").select_related("draft")
    return max(
        clips, key=lambda c: min(c.end, stretch.end) - max(c.start, stretch.start), default=None
    )


def drafted_in(stretch: Stretch, clip: Clip | None) -> str:
    if not (clip and (draft := original_draft(clip))):
        return ""
    span = Span(stretch.start - clip.start, stretch.end - clip.start, stretch.tag)
    return join_words(
        word.text
        for word in draft.words
        if word.start is not None and word.end is not None and span.covers(word.start, word.end)
    )


def heard_in(stretch: Stretch, clip: Clip) -> bytes:
    """With a moment on either side."""
    first, last = stretch.start - _AROUND - clip.start, stretch.end + _AROUND - clip.start
    samples = load_samples(original_sound(str(clip.audio)))
    return playback_bytes(samples[max(round(first * SAMPLE_RATE), 0) : round(last * SAMPLE_RATE)])


def original_texts(clip: Clip) -> dict[str, Any]:
    texts = ClipTexts(clip, list(clip.assignments.order_by("pk")))
    given = {one.cell: one.original for one in texts.transcripts if one.cell}
    return {
        "name": texts.originals.text(Cell(CLIP, clip.pk), clip.name),
        "draft": texts.draft and texts.draft.text,
        "gold": given.get(Cell(GOLD, clip.pk)),
        "correction": given.get(Cell(CORRECTION, clip.pk)),
        "answers": [{"id": c.row, "text": text} for c, text in given.items() if c.column == ANSWER],
    }
