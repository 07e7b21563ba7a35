"""The rules for making a project and for joining or leaving one."""

from itertools import count

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Invitation, Membership, Project, Role, User, at_address
from crowdscribe.errors import InputError


@transaction.atomic
def create_project(project: Project, owner: User | None) -> Project:
    project.slug = free_slug(project.name)
    project.save()
    if owner:
        give_to(project, owner)
    return project


def free_slug(name: str) -> str:
    stem = slugify(name, allow_unicode=True) or "project"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if not Project.objects.filter(at_address(slug)).exists())


@transaction.atomic
def give_to(project: Project, owner: User) -> None:
    project.owner = owner
    project.save(update_fields=["owner"])
    project.memberships.update_or_create(user=owner, defaults={"role": Role.REQUESTER})


def find_project(name: str) -> Project | None:
    """The project that a command means: by the name in its address, or else by its title."""
    matches = (
        Project.objects.filter(at_address(name))
        or Project.objects.filter(name=name)
        # Else an import would make a namesake, in which nothing is hidden.
        or Project.objects.exclude(former_slug="").filter(
            former_slug=slugify(name, allow_unicode=True)
        )
    )
    if len(matches) > 1:
        slugs = ", ".join(project.slug for project in matches)
        raise InputError(f"several projects are called {name!r}: use one of {slugs}")
    return matches[0] if matches else None


def invite(project: Project, role: str, by: User | None) -> Invitation:
    audit.record(project, by, "invited", f"a {role}")
    return project.invitations.create(role=role)


def revoke(invitation: Invitation, by: User | None) -> None:
    invitation.delete()
    audit.record(invitation.project, by, "revoked", f"a {invitation.role}'s invitation")


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Give the invitation's role, unless the user already has a wider one."""
    role = user.role_in(invitation.project)
    if role and Role.values.index(role) >= Role.values.index(invitation.role):
        return
    if not invitation.reusable:
        used_by_us, _ = open_invitations().filter(pk=invitation.pk).delete()
        if not used_by_us:
            raise InputError("Someone else has just used this invitation.")
    invitation.project.memberships.update_or_create(user=user, defaults={"role": invitation.role})
    audit.record(invitation.project, user, "joined", f"as a {invitation.role}")


def remove(membership: Membership, by: User | None) -> None:
    if membership.user_id == membership.project.owner_id:
        raise InputError("A project's owner cannot be removed.")
    membership.delete()
    audit.record(membership.project, by, "removed", f"the {membership.role} {membership.user}")
