"""Giving a project a Prolific token, and taking it away."""

from django import forms
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.accounts.sealing import seal
from crowdscribe.apps.hits.recruiting.prolific import HOURLY_FLOORS
from crowdscribe.apps.prolific.client import Prolific
from crowdscribe.apps.prolific.models import Account, Study
from crowdscribe.errors import InputError

SECONDS_FOR_A_PAGE = 5


class TokenForm(forms.Form):
    token = forms.RegexField(
        r"^[!-~]{16,500}\Z",
        label="API token",
        strip=True,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="Make one in Prolific's settings. It is never shown again.",
        error_messages={"invalid": "That is not a whole token. Copy it again."},
    )
    remote_project = forms.RegexField(
        r"^[0-9a-f]{24}\Z",
        label="Id of a project on Prolific",
        strip=True,
        required=False,
        help_text="It is in that project's address. Left empty, studies go into your first.",
        error_messages={"invalid": "It has 24 hexadecimal digits."},
    )


def obstacle(project: Project) -> str | None:
    """Why no study can be made, token or not."""
    if project.currency not in HOURLY_FLOORS:
        return f"Prolific pays in dollars or pounds, and this project is in {project.currency}."
    if not settings.PUBLIC_URL:
        return "Prolific's people could not reach this site. Set CROWDSCRIBE_URL to its address."
    return None


def can_recruit(project: Project) -> bool:
    return not obstacle(project) and Account.token_of(project) is not None


def connect(project: Project, token: str, remote_project: str, by: User | None) -> None:
    Prolific(token, SECONDS_FOR_A_PAGE).check_token()
    fields = {"sealed_token": seal(token, settings.SECRET_KEY), "remote_project": remote_project}
    with transaction.atomic():
        Account.objects.update_or_create(project=project, defaults=fields)
        project.studies.exclude(look_at=None).update(look_at=timezone.now())
        audit.record(project, by, "entered a Prolific token")


@transaction.atomic
def disconnect(project: Project, by: User | None) -> None:
    """Not while Prolific sends people, unless the study can no longer be reached from here."""
    states = [Study.State.CONFIRMED, Study.State.PUBLISHING, Study.State.PUBLISHED]
    if Account.token_of(project) and project.studies.filter(state__in=states, note="").exists():
        raise InputError("A study is running on Prolific. Stop it, and wait until it has ended.")
    if Account.objects.filter(project=project).delete()[0]:
        audit.record(project, by, "removed the Prolific token")
