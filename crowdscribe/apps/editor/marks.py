"""What the editor lays over a clip's text: the times of its words, and its doubts."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db.models import QuerySet

from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.editor.lines import Basis, Line, lines_of
from crowdscribe.apps.editor.word_places import Place, WordPlaces
from crowdscribe.apps.review.corrections import Doubt, Option, doubts
from crowdscribe.fusion.reviewing.spelling import cased_like, core, letters

MOST_OPTIONS = 9  # one for each digit


@dataclass(frozen=True)
class Marks:
    id: int
    text: str
    timed: bool
    words: list[Place]
    doubts: list[Doubt]


def marks_of(clips: QuerySet[Clip], in_hand: Collection[int] = ()) -> list[Marks]:
    whole = clips.select_related("consensus", "draft").in_bulk()
    return [_marks(whole[line.id], line) for line in lines_of(clips, in_hand) if line.id in whole]


def _marks(clip: Clip, line: Line) -> Marks:
    words, found = WordPlaces(clip, line.text), []
    fused = line.basis in (Basis.MACHINE, Basis.CROWD) and hasattr(clip, "consensus")
    if fused and clip.consensus.readable == line.text:  # They were not read at the same moment.
        found = [_with_drafts_rivals(one, clip, words) for one in doubts(clip.consensus.standing())]
    places = [
        one._replace(start=round(one.start, 3), end=round(one.end, 3)) for one in words.places
    ]
    return Marks(line.id, line.text, words.timed, places, found)


def _with_drafts_rivals(doubt: Doubt, clip: Clip, words: WordPlaces) -> Doubt:
    """Fusion knows only what was voted for, and not what else the machine thought of."""
    standing = doubt.options[0]
    drafted = clip.draft.whole().words if hasattr(clip, "draft") and standing.text else ()
    if not (same := [word for word in drafted if letters(word.text) == letters(standing.text)]):
        return doubt
    said = next((one.start for one in words.places if one.stop > doubt.start), clip.end)
    word = min(same, key=lambda one: abs(clip.start + (one.start or 0) - said))
    options = {letters(one.text): one for one in doubt.options}
    for rival, chance in word.rivals:
        text = rival and cased_like(standing.text[:1], core(rival))
        options.setdefault(letters(text), Option(text, min(chance, 1 - standing.chance)))
    return replace(doubt, options=list(options.values())[:MOST_OPTIONS])
