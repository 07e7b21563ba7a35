"""Find and replace, across a recording or a whole project."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex
from django.db import transaction

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.editor.lines import Line, current_clips, lines_of
from crowdscribe.apps.editor.texts import Outcome, Typed, save_texts
from crowdscribe.apps.hits.counted_answers import clips_in_hand
from crowdscribe.errors import InputError
from crowdscribe.text.plurals import quantity
from crowdscribe.text.words import is_unspaced

MOST_LISTED = 200
MOST_CLIPS_REPLACED = 2000


@dataclass(frozen=True)
class Search:
    words: str
    match_case: bool = False
    whole_words: bool = True
    recording_id: int | None = None

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        if not (words := " ".join(self.words.split())):
            raise InputError("Give some words to find.")
        # A script without spaces does not say where its words end.
        before, after = (
            edge if self.whole_words and letter.isalnum() and not is_unspaced(letter) else ""
            for edge, letter in [(r"(?<!\w)", words[0]), (r"(?!\w)", words[-1])]
        )
        flags = 0 if self.match_case else regex.IGNORECASE
        return regex.compile(before + regex.escape(words) + after, flags)

    def lines(self, project: Project, by: User) -> Iterator[Line]:
        clips, pattern = current_clips(project), self.pattern
        if self.recording_id:
            clips = clips.filter(recording=self.recording_id)
        return (line for line in lines_of(clips, clips_in_hand(by)) if pattern.search(line.text))


class Match(NamedTuple):
    clip_id: int
    recording_id: int | None
    where: str  # the name of its recording, or else its own
    seconds: float
    text: str
    start: int
    end: int


class Found(NamedTuple):
    times: int
    clips: int
    matches: list[Match]  # the first of them


class Replaced(NamedTuple):
    clip_id: int
    before: str
    after: str


def find(project: Project, search: Search, by: User) -> Found:
    lines = list(search.lines(project, by))
    spans = [(line, one.span()) for line in lines for one in search.pattern.finditer(line.text)]
    listed = project.clips.select_related("recording").in_bulk(
        [line.id for line in lines[:MOST_LISTED]]
    )
    matches = [
        Match(line.id, clip.recording_id, str(clip.recording or clip), line.start, line.text, *span)
        for line, span in spans[:MOST_LISTED]
        if (clip := listed.get(line.id))
    ]
    return Found(len(spans), len(lines), matches)


@transaction.atomic
def replace_all(project: Project, search: Search, new: str, by: User) -> list[Replaced]:
    """No clip becomes checked by it. To undo it, save each `before` over its `after`."""
    typed = [
        Typed(line.id, line.text, search.pattern.sub(lambda _: new, line.text))
        for line in search.lines(project, by)
    ]
    if len(typed) > MOST_CLIPS_REPLACED:
        raise InputError(
            f"That is in over {MOST_CLIPS_REPLACED:,} clips. Take a recording at a time."
        )
    saved = save_texts(project, typed, by)
    if any(one.outcome != Outcome.SAVED for one in saved):
        raise InputError("Some of these clips have just changed. Nothing was replaced; try again.")
    replaced = [
        Replaced(old.clip_id, old.base, now.line.text)
        for old, now in zip(typed, saved, strict=True)
        if now.line.text != old.base
    ]
    if replaced:  # Not which words: they may be a name that is hidden later.
        audit.record(project, by, "replaced words", f"In {quantity(len(replaced), 'clip')}")
    return replaced
