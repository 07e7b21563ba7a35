from datetime import datetime, timedelta

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from crowdscribe.apps.accounts.currencies import DOLLARS, currency_choices
from crowdscribe.apps.accounts.languages import language_choices
from crowdscribe.apps.accounts.secret_links import SecretField
from crowdscribe.apps.accounts.secret_links import (
    new_token as new_token,  # Migrations name it here.
)


class Role(models.TextChoices):
    TRANSCRIBER = "transcriber", _("Transcriber")
    RESEARCHER = "researcher", _("Researcher")
    REQUESTER = "requester", _("Requester")


class User(AbstractUser):
    @property
    def can_create_projects(self) -> bool:
        """Strangers invited to transcribe do not get the site's disk and workers."""
        return self.is_superuser or self.memberships.filter(role=Role.REQUESTER).exists()

    @property
    def can_upload(self) -> bool:
        return self.is_superuser or self.memberships.exclude(role=Role.TRANSCRIBER).exists()

    def projects(self) -> "models.QuerySet[Project]":
        visible = Q(pk__in=self.memberships.values("project"))
        if self.is_superuser:
            visible |= Q(owner=None)
        return Project.objects.filter(visible)

    def role_in(self, project: "Project") -> Role | None:
        if self.is_superuser and project.owner_id is None:
            return Role.REQUESTER
        membership = self.memberships.filter(project=project).first()
        return Role(membership.role) if membership else None


class PresentProjects(models.Manager["Project"]):
    def get_queryset(self) -> "models.QuerySet[Project]":
        return super().get_queryset().filter(deleted=False)


def at_address(slug: str | models.Expression, prefix: str = "") -> models.Q:
    """For projects, or with the prefix project__ for what belongs to one."""
    present = models.Q(**{f"{prefix}slug": slug})
    return present | models.Q(**{f"{prefix}former_slug": slug}) if slug else present


class Project(models.Model):
    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=110, unique=True, allow_unicode=True)
    former_slug = models.SlugField(
        max_length=110,
        blank=True,
        editable=False,
        allow_unicode=True,
        help_text="It had a hidden name in it. It still leads here, for those who know it.",
    )
    language = models.CharField(
        max_length=20,
        choices=language_choices,
        default="en",
        help_text="The language that most of the recordings are in.",
    )
    other_languages = models.JSONField(default=list, blank=True)
    currency = models.CharField(
        max_length=3,
        choices=currency_choices,
        default=DOLLARS,
        help_text="Of all rewards and payouts. With Prolific, choose the one that your studies "
        "pay in. It cannot change once pay has been offered.",
    )
    owner = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="owned_projects"
    )
    synthetic = models.BooleanField(
        default=False, help_text="Its voices are synthesised and its transcribers simulated."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    deleted = models.BooleanField(default=False, editable=False)

    objects = PresentProjects()
    everything = models.Manager["Project"]()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys([self.language, *self.other_languages]))

    @property
    def has_offered_pay(self) -> bool:
        return (
            self.batches.filter(reward__gt=0).exists()
            or self.events.filter(hourly_rate__gt=0).exists()
            or self.studies.filter(committed_cents__gt=0).exists()
            or self.ledger.filter(mills__gt=0).exists()
        )

    def file_name(self, *parts: str) -> str:
        """Where one of this project's files goes in the storage."""
        return "/".join(["projects", str(self.pk), *parts])


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class AuditEntry(models.Model):
    """Who decided or took what. The name is copied, so that it outlasts the account."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_entries")
    actor = models.CharField(max_length=150, blank=True, help_text="Empty for the site itself.")
    action = models.CharField(max_length=50)
    detail = models.TextField(blank=True)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"{self.actor} {self.action}"


class Allowance(models.Model):
    """How much of a rate someone has used. The key is a hash, so no address is stored."""

    key = models.CharField(max_length=64, primary_key=True)
    used = models.PositiveIntegerField()
    ends_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key


class Submission(models.Model):
    """The form that a page last sent, and its reply. Only the same request can unseal that."""

    page = models.CharField(max_length=32, primary_key=True)
    form = models.CharField(max_length=32)
    reply = models.TextField(blank=True, help_text="Empty while the form is being acted on.")
    ends_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.page


def invitation_expiry() -> datetime:
    return timezone.now() + timedelta(days=14)


class Invitation(models.Model):
    """A link that gives a role. One for transcribers serves many people; the others, one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    token = SecretField()
    expires_at = models.DateTimeField(default=invitation_expiry)

    def __str__(self) -> str:
        return f"{self.get_role_display()} of {self.project}"

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.token])

    @property
    def reusable(self) -> bool:
        return self.role == Role.TRANSCRIBER
