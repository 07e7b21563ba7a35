"""Reads another recogniser's drafts: a table of clip, text and perhaps confidence."""

from functools import partial
from pathlib import Path

from crowdscribe.formats.draft import Draft
from crowdscribe.formats.tables.cells import is_bare_percentage, rate
from crowdscribe.formats.tables.reader import Headings, read_table, shown
from crowdscribe.formats.transcript_table import TRANSCRIPT_HEADINGS, clip_names

_HEADINGS: Headings = {
    "clip": TRANSCRIPT_HEADINGS["clip"],
    "text": [*TRANSCRIPT_HEADINGS["text"], "draft", "hypothesis", "pred_text"],
    "readable": [],  # as `transcribe` prints it, beside the spoken form
    "confidence": [],
}


def read_drafts(path: Path, language: str = "en") -> dict[str, Draft]:
    table = read_table(path, _HEADINGS, ["clip", "text"], language=language)
    percentages = any(map(is_bare_percentage, table.columns.get("confidence", [])))
    confidences = table.values("confidence", partial(rate, bare_percentages=percentages))
    rows = zip(table.values("readable", str), table.columns["text"], confidences, strict=True)
    drafts: dict[str, Draft] = {}
    for index, (clip, (readable, text, confidence)) in enumerate(
        zip(clip_names(table), rows, strict=True)
    ):
        draft = Draft.of_text(readable or text, confidence)
        if drafts.setdefault(clip, draft) != draft:
            raise table.error(
                index, f"clip {shown(clip)} has another draft above; keep one of them"
            )
    return drafts
