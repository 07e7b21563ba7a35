"""An unfinished answer, which several devices may write to in any order."""

from typing import Any

from django.db import transaction

from crowdscribe.apps.common.prepared import Argument, PreparedUpdate
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.signals import typing_saved
from crowdscribe.apps.hits.work.assignments import lock

_SAVE = PreparedUpdate(Assignment.objects.filter(pk=Argument("pk")), "draft")


@transaction.atomic
def save_draft(assignment: Assignment, changes: dict[str, Any]) -> dict[str, Any] | None:
    """Merge in what a page has changed. Returns the stored draft if its text is the newer."""
    lock(assignment)
    if not assignment.open_to_answer:
        return None
    stored = assignment.draft or {}
    stale = changes["edited_at"] < stored.get("edited_at", 0)
    if stale and "text" in changes:
        draft = changes | stored
    else:
        draft = stored | changes
        if "text" not in changes:  # Listening or answering a question is no typing.
            draft["edited_at"] = stored.get("edited_at", 0)
    for name in ("listened", "pasted"):  # On whichever device, it happened.
        if given := [each[name] for each in (stored, changes) if each.get(name)]:
            draft[name] = max(given)
    if draft != stored:
        typing_saved.send(Assignment, project=assignment.transcriber.project, typing=draft)
        _SAVE(pk=assignment.pk, draft=draft)
    return draft if stale else None
