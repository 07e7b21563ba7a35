"""All that is written of one clip: reading it as it first was, and storing it as it is hidden."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from django.utils import timezone

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus import models as corpus
from crowdscribe.apps.hits.models import Assignment, Batch
from crowdscribe.apps.privacy.models import Stretch
from crowdscribe.apps.privacy.originals import DRAFT, Cell, originals_of
from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.consensus import Slot
from crowdscribe.fusion.reviewing.doubts import Kind
from crowdscribe.redaction.drafts import refitted
from crowdscribe.redaction.tokens import Token, tokens_of
from crowdscribe.text.normalise import spoken_form, spoken_words
from crowdscribe.text.tags import private_tag

GOLD, ANSWER, REPLY, CORRECTION = "gold", "answer", "reply", "correction"


@dataclass(frozen=True)
class Text:
    cell: Cell | None  # None for one whose original need not be kept
    original: str
    language: str
    heard_at: datetime | None = None  # when its writer opened the clip
    whole: bool = True

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_of(self.original, self.language)

    def heard_as_tone(self, stretch: Stretch) -> bool:
        return self.heard_at is not None and self.heard_at > stretch.created_at


Hide = Callable[[Text], str]


class ClipTexts:
    """The clip is locked, and comes with its draft, consensus and originals."""

    def __init__(self, clip: corpus.Clip, assignments: list[Assignment]) -> None:
        self.clip, self.assignments = clip, assignments
        self.originals = originals_of(clip)
        self.draft = self.originals.draft(clip)
        self.consensus: Consensus | None = getattr(clip, "consensus", None)
        self.changed: set[Cell] = set()

    @cached_property
    def transcripts(self) -> list[Text]:
        """People's, the most trusted first."""
        return list(self._transcripts())

    def _transcripts(self) -> Iterator[Text]:
        if self.clip.gold is not None:
            yield self._text(GOLD, self.clip.pk, self.clip.gold)
        if self.consensus and _is_given(self.consensus):
            yield self._text(CORRECTION, self.clip.pk, self.consensus.readable)
        for one in self.assignments:
            if one.text:
                yield self._text(ANSWER, one.pk, one.text, one.claimed_at)

    def _text(self, column: str, row: int, stored: str, heard_at: datetime | None = None) -> Text:
        cell = Cell(column, row)
        return Text(cell, self.originals.text(cell, stored), self.clip.language, heard_at)

    def _kept(self, text: Text, stored: str, hide: Hide) -> str:
        hidden = hide(text)
        assert text.cell
        self.originals.keep(text.cell, text.original, hidden)
        if hidden != stored:
            self.changed.add(text.cell)
        return hidden

    def store_draft(self, hidden: Draft) -> None:
        assert self.draft
        row, cell = self.clip.draft, Cell(DRAFT, self.clip.pk)
        self.originals.keep(
            cell, None if hidden == self.draft else self.draft.to_json(), hidden.text
        )
        if hidden != row.whole():
            self.changed.add(cell)
            row.text, row.detail = hidden.text, hidden.to_json()
            corpus.Draft.objects.filter(pk=row.pk).update(text=row.text, detail=row.detail)
            if row.shown:
                Batch.objects.filter(hits__clip=self.clip).update(drafts_hidden_at=timezone.now())

    def store_gold(self, hide: Hide) -> None:
        if (gold := self.clip.gold) is not None:
            hidden = self._kept(self._text(GOLD, self.clip.pk, gold), gold, hide)
            if hidden != gold:
                corpus.Clip.objects.filter(pk=self.clip.pk).update(gold=hidden)

    def store_answers(self, hide: Hide, hide_words: Callable[[str], str]) -> None:
        """After the draft, which their sheets follow."""
        for one in self.assignments:
            columns = self._hidden_answer(one, hide, hide_words)
            if new := {name: own for name, own in columns.items() if getattr(one, name) != own}:
                Assignment.objects.filter(pk=one.pk).update(**new)

    def _hidden_answer(
        self, one: Assignment, hide: Hide, hide_words: Callable[[str], str]
    ) -> dict[str, object]:
        columns: dict[str, object] = {}
        if (sheet := one.shown()) and self.draft:
            old, draft = sheet, self.clip.draft.whole()
            if (sheet := refitted(sheet, draft, lambda word: hide_words(word) != word)) != old:
                columns["sheet"] = sheet.to_json()

        def hide_reply(reply: Text) -> str:
            if not (sheet and sheet.kind == Kind.SETTLE):
                return hide(reply)
            tags = [private_tag("".join(doubt.options)) for doubt in sheet.doubts]
            lines = enumerate(reply.original.split("\n"))
            return "\n".join(
                "".join(filter(None, tags[at:][:1])) or hide_words(x) for at, x in lines
            )

        if one.text or one.reply:
            sent = text = self._text(ANSWER, one.pk, one.text, one.claimed_at)
            columns["text"] = self._kept(text, one.text, hide)
            if sheet:
                sent = self._text(REPLY, one.pk, one.reply, one.claimed_at)
                columns["reply"] = self._kept(sent, one.reply, hide_reply)
            as_sent = columns.get("reply", columns["text"]) == sent.original
            columns["sent_digest"] = "" if as_sent else Assignment.digest(sent.original)
        if one.draft and one.draft.get("text"):
            typing = Text(None, one.draft["text"], self.clip.language, one.claimed_at, whole=False)
            columns["draft"] = one.draft | {"text": hide_reply(typing)}
        return columns

    def store_consensus(self, hide: Hide, *, outdated: bool) -> None:
        """An outdated one goes without its alignment and rivals until it is fused again."""
        if not (row := self.consensus):
            return
        fused, readable = row.whole(), row.readable
        if _is_given(row):
            readable = self._kept(self._text(CORRECTION, row.pk, readable), readable, hide)
        columns: dict[str, object] = {}
        if outdated or (row.inherited and readable != row.readable):
            own = readable if row.inherited else hide(Text(None, fused.readable, fused.language))
            readable = readable if _is_given(row) else own
            nobody = (None,) * len(fused.workers)
            words = spoken_words(own, fused.language, tags=True)
            slots = tuple(Slot(nobody, word, fused.confidence, ()) for word in words)
            fused = replace(fused, text=spoken_form(own, fused.language), readable=own, slots=slots)
            # A fusion that read the old texts must not write them back.
            columns = {"detail": fused.to_json(), "as_of": timezone.now()}
        if readable != row.readable:
            columns |= {"readable": readable, "text": spoken_form(readable, fused.language)}
        if columns and row.edit:
            columns["edit"] = {"base": fused.readable, "text": readable}
        if columns:
            Consensus.objects.filter(pk=row.pk).update(**columns)


def _is_given(consensus: Consensus) -> bool:
    """It has words that fusing it again would not bring back."""
    return bool(consensus.corrected or consensus.edit or consensus.inherited)
