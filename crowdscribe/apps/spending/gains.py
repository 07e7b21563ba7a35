"""What a project has spent on answers, and what they mended in its drafts."""

from dataclasses import dataclass
from decimal import Decimal

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.batches.progress import Progress, progress_of
from crowdscribe.apps.spending.audits import drafted
from crowdscribe.apps.spending.standings import totals


@dataclass(frozen=True)
class Gains:
    """Over the clips that have a draft. Errors are expected ones, unless the text is known."""

    batches: list[Progress]
    clips: int
    answered_clips: int
    corrected_clips: int
    words: float
    draft_errors: float
    errors: float

    @property
    def spent(self) -> Decimal:
        return sum((batch.spent for batch in self.batches), Decimal(0))

    @property
    def mended(self) -> float:
        return self.draft_errors - self.errors

    @property
    def draft_wer(self) -> float | None:
        return self.draft_errors / max(self.words, 1) if self.clips else None

    @property
    def wer(self) -> float | None:
        return self.errors / max(self.words, 1) if self.clips else None


def gains(project: Project) -> Gains:
    return Gains(_bought(project), **totals(drafted(project))._asdict())


def _bought(project: Project) -> list[Progress]:
    return progress_of(list(project.batches.filter(imported=False).order_by("pk")))


def spent_in_all(project: Project) -> Decimal:
    return sum((batch.spent for batch in _bought(project)), paid_to_prolific(project))


def paid_to_prolific(project: Project) -> Decimal:
    """What the ledger lacks: the studies' rewards, and the fees and tax on them and on bonuses."""
    cents = sum(study.spent_cents for study in project.studies.all())
    cents += sum(one.total_cents - one.cents for one in project.bonus_payments.filter(state="paid"))
    return Decimal(cents).scaleb(-2)
