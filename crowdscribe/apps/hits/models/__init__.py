from crowdscribe.apps.hits.models.crowd import Marketplace, PublicLink, Transcriber, Visit
from crowdscribe.apps.hits.models.terms import (
    KINDS,
    MAX_ASSIGNMENTS,
    QUESTIONS,
    Batch,
    WorkSettings,
)
from crowdscribe.apps.hits.models.work import (
    COUNTED,
    UNANSWERED,
    UNDECIDED,
    Assignment,
    Hit,
    Report,
    Withdrawal,
)

__all__ = [
    "COUNTED",
    "KINDS",
    "MAX_ASSIGNMENTS",
    "QUESTIONS",
    "UNANSWERED",
    "UNDECIDED",
    "Assignment",
    "Batch",
    "Hit",
    "Marketplace",
    "PublicLink",
    "Report",
    "Transcriber",
    "Visit",
    "Withdrawal",
    "WorkSettings",
]
