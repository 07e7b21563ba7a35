"""What a new clip gets from those that it replaces: their words, now and as answers come in."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.store import COLUMNS, keep_corrections
from crowdscribe.apps.corpus.models import Clip, Draft
from crowdscribe.apps.editor.lines import Basis, line_of
from crowdscribe.apps.editor.texts import not_yet_fused, row_for
from crowdscribe.apps.editor.word_places import WordPlaces
from crowdscribe.apps.privacy.concealing import conceal_brought
from crowdscribe.apps.privacy.originals import original_draft
from crowdscribe.apps.review.corrections import store_correction, store_edit
from crowdscribe.formats import draft
from crowdscribe.fusion import consensus, rewording

BY_A_PERSON = (Basis.CHECKED, Basis.GOLD)
_PASSED_ON = [*COLUMNS, "method", "detail", "as_of", "inherited"]


class Share(NamedTuple):
    """The words of a clip that are said between two times. None is no limit."""

    clip_id: int
    since: float | None = None
    until: float | None = None


def shares_of(clip: Clip) -> list[Share]:
    return [Share(*share) for share in clip.shares]


class Source:
    def __init__(self, share: Share) -> None:
        self.share = share
        self.clip = Clip.objects.select_related("consensus", "draft").get(pk=share.clip_id)
        self.line = line_of(self.clip)

    @property
    def has_peoples_words(self) -> bool:
        stored = getattr(self.clip, "consensus", None)
        return self.line.basis in BY_A_PERSON or bool(stored and (stored.used or stored.inherited))

    def text(self) -> str:
        return self.line.text[slice(*self._span(self.line.text))].strip()

    def fused(self) -> consensus.Consensus:
        """Without a requester's edit, which the new clip keeps as its own."""
        clip = self.clip
        if self.line.basis in BY_A_PERSON:
            whole = rewording.unfused(self.line.text, clip.language, 1, checked=True)
        else:
            whole = clip.consensus.whole() if hasattr(clip, "consensus") else not_yet_fused(clip)
        return rewording.excerpt(whole, *self._span(whole.readable))

    def drafted(self, heir: Clip) -> draft.Draft:
        whole = original_draft(self.clip) or draft.Draft(())  # What is hidden may be shown again.
        first, stop = self._span(whole.text)
        ends = accumulate(
            (word.text for word in whole.words),
            lambda at, word: whole.text.find(word, at) + len(word),
            initial=0,
        )

        def moved(seconds: float | None) -> float | None:
            if seconds is None:
                return None
            return round(min(max(seconds + self.clip.start - heir.start, 0), heir.seconds), 3)

        words = tuple(
            word._replace(start=moved(word.start), end=moved(word.end))
            for word, end in zip(whole.words, list(ends)[1:], strict=True)
            if first < end <= stop
        )
        share = len(words) / len(whole.words) if whole.words else heir.seconds / self.clip.seconds
        return replace(whole, words=words, missed=whole.missed and whole.missed * min(share, 1))

    def _span(self, text: str) -> tuple[int, int]:
        return WordPlaces(self.clip, text).between(self.share.since, self.share.until)


def inherited_draft(heir: Clip, sources: Sequence[Source]) -> Draft | None:
    """Not yet saved. None unless each of them has one."""
    if not all(hasattr(source.clip, "draft") for source in sources):
        return None
    parts = [source.drafted(heir) for source in sources]
    missed = [part.missed for part in parts if part.missed is not None]
    whole = draft.Draft(
        tuple(word for part in parts for word in part.words),
        min((part.confidence for part in parts if part.confidence is not None), default=None),
        sum(missed) if missed else None,
    )
    origin = ["language", "model", "revision", "file_name", "scorer"]
    return Draft.of(heir, whole, **{name: getattr(sources[0].clip.draft, name) for name in origin})


def inherit_text(heir: Clip, sources: Sequence[Source]) -> None:
    text = rewording.join_texts([source.text() for source in sources])
    row = _inherited_row(heir, sources)
    if all(source.line.basis in BY_A_PERSON for source in sources):
        store_correction(row, text)
    else:
        store_edit(row, text)


def pass_on(clip_ids: Sequence[int]) -> None:
    """Answers to a replaced clip reach those that stand for it, until they have their own."""
    heirs = Clip.objects.filter(pk__in=Clip.objects.filter(stands_for__in=clip_ids).values("pk"))
    for heir in heirs.order_by("pk").select_for_update(no_key=True):  # The elder first.
        stored = Consensus.objects.filter(clip=heir).first()
        sources = [Source(share) for share in shares_of(heir)]
        inherits = any(one.has_peoples_words for one in sources) or (stored and stored.inherited)
        if inherits and not (stored and stored.used):
            row = _inherited_row(heir, sources)
            if stored:
                row.corrected, row.edit = stored.corrected, stored.edit
                keep_corrections([row])
            # Not with save(), after which its tags would count as just typed, and hide again.
            Consensus.objects.bulk_create(
                [row], update_conflicts=True, unique_fields=["clip"], update_fields=_PASSED_ON
            )
            conceal_brought(heir.project, [heir.pk])


def _inherited_row(heir: Clip, sources: Sequence[Source]) -> Consensus:
    row = row_for(heir, rewording.joined([source.fused() for source in sources]))
    row.inherited = any(source.has_peoples_words for source in sources)
    return row
