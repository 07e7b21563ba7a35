"""Becoming a transcriber: with an account, by a public link, or as a guest."""

from itertools import count

from django.db import transaction

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.hits.default_texts import for_reader
from crowdscribe.apps.hits.models import PublicLink, Transcriber, Visit
from crowdscribe.apps.hits.signals import joining


def _named_freely(project: Project, stem: str) -> Transcriber:
    """Never under a name that is taken: that would hand them someone else's record."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(name for name in names if not project.transcribers.filter(name=name).exists())
    return Transcriber(project=project, name=name)


@transaction.atomic
def guest(project: Project, name: str) -> Transcriber:
    transcriber = _named_freely(project, name)
    transcriber.save()
    return transcriber


@transaction.atomic
def enrol(project: Project, user: User) -> Transcriber:
    joining.send(Transcriber, project=project, identity=f"user:{user.pk}")
    name = _named_freely(project, user.username).name
    return project.transcribers.get_or_create(user=user, defaults={"name": name})[0]


def set_profile(transcriber: Transcriber, native_language: str, experienced: bool) -> None:
    transcriber.native_language, transcriber.experienced = native_language, experienced
    transcriber.save(update_fields=["native_language", "experienced"])


@transaction.atomic
def start_visit(
    link: PublicLink, external_id: str, study_id: str = "", session_id: str = ""
) -> Visit:
    joining.send(Transcriber, project=link.project, identity=f"id:{external_id}")
    name = _named_freely(link.project, external_id).name
    transcriber, _ = link.project.transcribers.get_or_create(
        marketplace=link.marketplace, external_id=external_id, defaults={"name": name}
    )
    return link.visits.create(
        transcriber=transcriber,
        consent=for_reader(link.consent),
        study_id=study_id,
        session_id=session_id,
    )
