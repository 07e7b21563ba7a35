"""A later copy of a results file has the decisions that were made since the last."""

from dataclasses import dataclass, field

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.exchange.imports.answer_rows import Decisions
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.review.decisions import decide_each, reject, reverse

Status = Assignment.Status

_REJECTED_IN = "Rejected in "


@dataclass
class LaterDecisions:
    """Ids of stored answers, by what the table's other status does to them."""

    approved: list[int] = field(default_factory=list)
    rejected: list[int] = field(default_factory=list)
    reversed: list[int] = field(default_factory=list)
    # An approval is final, and a table neither overrules a requester nor spends money.
    not_applied: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, project: Project, decisions: Decisions) -> "LaterDecisions":
        found = cls()
        if not decisions:
            return found
        stored = Assignment.objects.filter(clip__project=project).order_by("pk")
        rows = stored.values_list(
            "pk", "clip__name", "transcriber__name", "status", "reason", "batch__imported"
        )
        for pk, clip, worker, status, reason, imported in rows.iterator():
            if (wanted := decisions.get((clip, worker), status)) == status:
                continue
            by_a_table = not reason or reason.startswith(_REJECTED_IN)
            if imported and status == Status.SUBMITTED:
                (found.approved if wanted == Status.APPROVED else found.rejected).append(pk)
            elif imported and status == Status.REJECTED and by_a_table:
                found.reversed.append(pk)
            else:
                found.not_applied.append(pk)
        return found

    @property
    def count(self) -> int:
        """Of those that apply."""
        return len(self.approved) + len(self.rejected) + len(self.reversed)

    def apply(self, table_name: str, by: User | None) -> None:
        # These may be the whole table, and change neither the consensus nor anyone's pay.
        for group in in_groups(self.approved):
            waiting = Assignment.objects.filter(pk__in=group, status=Status.SUBMITTED)
            waiting.update(status=Status.APPROVED)
        decide_each(reject, self.rejected, _REJECTED_IN + table_name, by)
        decide_each(reverse, self.reversed, f"Approved in {table_name}", by)


def described(ids: list[int]) -> list[str]:
    """Read afresh, since a stored summary must name no worker."""
    answers = Assignment.objects.filter(pk__in=ids).select_related("clip", "transcriber")
    return [
        f"{one.transcriber} on {one.clip} stays {one.get_status_display().lower()}"
        for one in answers.order_by("pk")
    ]
