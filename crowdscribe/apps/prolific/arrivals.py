"""Asking Prolific whether it sent a visitor."""

from django.utils import timezone
from django.utils.translation import gettext as _

from crowdscribe.apps.prolific.client import AT_WORK, ProlificError, Refused
from crowdscribe.apps.prolific.connection import SECONDS_FOR_A_PAGE
from crowdscribe.apps.prolific.models import Account, Study
from crowdscribe.errors import InputError


def require_submission(study: Study, participant: str, session: str) -> None:
    """Other researchers know a participant's id, so their submission's is needed too."""
    unknown = InputError(
        _("Prolific does not show this ID as taking part now. Open the study from Prolific.")
    )
    unchecked = InputError(_("Your ID could not be checked with Prolific. Try again in a moment."))
    if not (session and study.remote_id):
        raise unknown
    if Account.token_of(study.project) is None:
        raise unchecked
    try:
        found = Account.client_of(study.project, SECONDS_FOR_A_PAGE).submission(session)
    except ProlificError as error:
        raise (unknown if isinstance(error, Refused) else unchecked) from None
    ours = study.remote_id in (found.study_id, found.parent_study_id)
    if not (ours and found.participant.lower() == participant and found.status in AT_WORK):
        raise unknown
    if study.status != "ACTIVE":  # It has been published, or reopened, on Prolific itself.
        study.keep(look_at=timezone.now())
