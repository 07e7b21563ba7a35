"""Suggestions from a project's drafts. What is hidden already is not in them to be suggested."""

from dataclasses import dataclass

from django.db.models import QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Draft, Recording
from crowdscribe.apps.privacy.models import MAX_TERM
from crowdscribe.redaction.suggestions import Kind, suggestions_in

DRAFTS_AT_ONCE = 2000  # about three hours
_CONTEXT = 40  # characters


@dataclass
class Suggested:
    text: str
    kind: Kind
    clip_id: int  # the first that has it
    before: str
    after: str
    count: int = 0

    @property
    def tag(self) -> str:
        return self.kind.tag


def drafts_of(project: Project, recording: Recording | None) -> QuerySet[Draft]:
    drafts = Draft.objects.filter(clip__project=project, clip__replaced=False).order_by("pk")
    drafts = drafts.select_related("clip").only("text", "clip__language")
    return drafts.filter(clip__recording=recording) if recording else drafts


def suggested_by(drafts: list[Draft]) -> list[Suggested]:
    """Each once, by kind and then in order of appearance."""
    found: dict[str, Suggested] = {}
    for draft in drafts:
        for start, end, kind in suggestions_in(draft.text, draft.clip.language):
            text = draft.text[start:end].removesuffix("'s").removesuffix("’s")
            if len(text) <= MAX_TERM:
                before, after = draft.text[:start], draft.text[start + len(text) :]
                new = Suggested(text, kind, draft.pk, _opening(before[::-1])[::-1], _opening(after))
                found.setdefault(text.casefold(), new).count += 1
    return sorted(found.values(), key=lambda one: list(Kind).index(one.kind))


def _opening(text: str) -> str:
    """It ends with a whole word, where the script has spaces."""
    if len(text) <= _CONTEXT:
        return text
    return (text[: _CONTEXT + 1].rpartition(" ")[0] or text[:_CONTEXT]) + "…"
