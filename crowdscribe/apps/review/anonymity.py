"""Knowing an anonymised person again, without keeping who they were."""

from collections.abc import Iterable

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.models import Transcriber
from crowdscribe.apps.review.models import Anonymised
from crowdscribe.errors import InputError


def _digest(project: Project, text: str) -> str:
    # Keyed, since anyone could hash a list of known ids; and different in each project.
    return salted_hmac(
        "crowdscribe.anonymised", f"{project.pk} {text}", algorithm="sha256"
    ).hexdigest()


def remember(transcriber: Transcriber) -> None:
    """Call it while they still have their name."""
    project, user = transcriber.project, transcriber.user_id
    identity = f"user:{user}" if user else f"id:{transcriber.external_id or transcriber.name}"
    Anonymised.objects.create(
        transcriber=transcriber,
        name_digest=_digest(project, transcriber.name),
        identity_digest=_digest(project, identity.casefold()),
    )


def is_anonymised(transcriber_id: int) -> bool:
    return Anonymised.objects.filter(transcriber=transcriber_id).exists()


def refuse_return(project: Project, identity: str) -> None:
    """As someone new, they would be given the clips that they have already answered."""
    gone = Anonymised.objects.filter(transcriber__project=project)
    if gone.filter(identity_digest=_digest(project, identity.casefold())).exists():
        raise InputError(
            _("Your details were erased from this project, so you cannot work in it again.")
        )


def present_names(project: Project, workers: Iterable[str]) -> dict[str, str]:
    """For each of these workers who has been anonymised, the name that they now have."""
    gone = Anonymised.objects.filter(transcriber__project=project).order_by("-pk")
    rows = gone.values_list("transcriber__name", "name_digest", "identity_digest")
    if not (names := {digest: name for name, *digests in rows for digest in digests}):
        return {}

    def present(old: str) -> str | None:
        return names.get(_digest(project, old)) or names.get(
            _digest(project, f"id:{old}".casefold())
        )

    unknown = set(workers).difference(project.transcribers.values_list("name", flat=True))
    return {old: new for old in unknown if (new := present(old))}
