"""Taking a person's name out of what people have typed freely in a project."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from django.db.models import QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.models import Assignment, Report, Transcriber
from crowdscribe.apps.review.models import Appeal

# Anything shorter is more likely a word, or a number, than a mention.
_SHORTEST_NAME = 3
# The audit trail's entries about an answer, with its id and then what was typed.
_DECISION = re.compile(r"(Answer (\d+))(, to .*|\. .*)", re.DOTALL)


def clear_own_notes(transcriber: Transcriber) -> None:
    """Whatever was written by them or to them may name them in any way, and so goes whole."""
    transcriber.ledger.update(note="")
    transcriber.assignments.exclude(reason="").update(reason="")
    Appeal.objects.filter(assignment__transcriber=transcriber).delete()
    Report.objects.filter(assignment__transcriber=transcriber).update(note="")
    clips = dict(transcriber.assignments.values_list("pk", "clip__name"))
    deleted = set(transcriber.withdrawals.values_list("turn", flat=True))

    def without_reason(detail: str) -> str:
        if (found := _DECISION.fullmatch(detail)) and (pk := int(found[2])) in clips:
            return f"{found[1]}, to {clips[pk]}."
        return f"{found[1]}." if found and int(found[2]) in deleted else detail

    entries = transcriber.project.audit_entries.filter(detail__startswith="Answer ")
    _rewrite(entries, "detail", without_reason)


def rename_mentions(project: Project, names: Iterable[str], new: str) -> None:
    """In what was written to others: "The same text as Ana's", say."""
    telling = sorted({name for name in names if len(name) >= _SHORTEST_NAME}, key=len, reverse=True)
    if not telling:
        return
    mention = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, telling))})(?!\w)", re.IGNORECASE)
    rename = partial(mention.sub, new)
    answers = Assignment.objects.filter(batch__project=project)
    appeals = Appeal.objects.filter(assignment__in=answers)
    _rewrite(answers, "reason", rename)
    _rewrite(appeals, "text", rename)
    _rewrite(appeals, "reply", rename)
    _rewrite(Report.objects.filter(assignment__in=answers), "note", rename)
    _rewrite(project.ledger.all(), "note", rename)

    def rename_after_id(detail: str) -> str:
        found = _DECISION.fullmatch(detail)
        return found[1] + rename(found[3]) if found else detail

    _rewrite(project.audit_entries.filter(detail__startswith="Answer "), "detail", rename_after_id)
    _rewrite(project.audit_entries.filter(action="removed a typist"), "detail", rename)


def _rewrite(rows: QuerySet[Any], field: str, change: Callable[[str], str]) -> None:
    texts = rows.exclude(**{field: ""}).values_list("pk", field).iterator()
    longest = rows.model._meta.get_field(field).max_length
    for pk, text in [(pk, new) for pk, old in texts if (new := change(old)) != old]:
        rows.filter(pk=pk).update(**{field: text[:longest]})
