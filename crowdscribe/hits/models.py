from decimal import Decimal
from pathlib import Path

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from crowdscribe.accounts.models import Project, User
from crowdscribe.corpus.models import MAX_NAME, Clip

MAX_ASSIGNMENTS = 25
ASSIGNMENT_LIMITS = [MinValueValidator(1), MaxValueValidator(MAX_ASSIGNMENTS)]


def style_guide() -> str:
    return Path(__file__).with_name("style_guide.txt").read_text(encoding="utf-8")


class Transcriber(models.Model):
    """Someone who answers in one project. An imported one has no account."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="transcribers")
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=MAX_NAME, help_text="The `worker` in tables.")
    native_language = models.CharField(max_length=20, blank=True)
    experienced = models.BooleanField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_transcriber_a_name"),
            models.UniqueConstraint(fields=["project", "user"], name="one_transcriber_a_user"),
        ]

    def __str__(self) -> str:
        return self.name or "Trusted transcript"  # from a table with no worker column


class Batch(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=100)
    instructions = models.TextField(default=style_guide, max_length=20_000)
    assignments_per_hit = models.PositiveIntegerField(
        "assignments per HIT", default=3, validators=ASSIGNMENT_LIMITS
    )
    max_assignments_per_hit = models.PositiveIntegerField(
        "most assignments for one HIT",
        null=True,
        blank=True,
        validators=ASSIGNMENT_LIMITS,
        help_text="With this, doubtful clips get further answers, within the budget.",
    )
    answer_budget = models.PositiveIntegerField(help_text="The most answers that it may buy.")
    reward = models.DecimalField(
        "reward per answer, in dollars",
        max_digits=8,
        decimal_places=3,
        default=Decimal("0.05"),
        validators=[MinValueValidator(0)],
    )
    time_limit_minutes = models.PositiveIntegerField(
        "time limit per clip, in minutes",
        default=10,
        validators=[MinValueValidator(1), MaxValueValidator(24 * 60)],
        help_text="After this, the clip is offered to someone else.",
    )
    imported = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.project.slug, self.pk])


class Hit(models.Model):
    """One clip in one batch. `wanted` is always `places` plus `answered` plus the live claims."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="hits")
    clip = models.ForeignKey(Clip, models.RESTRICT, related_name="hits")
    wanted = models.PositiveIntegerField()
    places = models.PositiveIntegerField(help_text="Assignments that nobody holds.")
    answered = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = "HIT"
        constraints = [
            models.UniqueConstraint(fields=["batch", "clip"], name="one_hit_a_clip"),
            models.CheckConstraint(
                condition=Q(wanted__gte=models.F("places") + models.F("answered")),
                name="no_more_answers_than_wanted",
            ),
        ]
        indexes = [
            models.Index(fields=["batch", "id"], condition=Q(places__gt=0), name="open_hits")
        ]

    def __str__(self) -> str:
        return f"HIT {self.pk}"


class Assignment(models.Model):
    """One transcriber's turn at a HIT, and then their answer."""

    class Status(models.TextChoices):
        CLAIMED = "claimed"
        EXPIRED = "expired"
        SUBMITTED = "submitted"
        SURPLUS = "surplus"  # It came late, after others had filled the HIT.

    hit = models.ForeignKey(Hit, models.CASCADE, related_name="assignments")
    # The HIT's clip again, so that the database itself can refuse a second turn at it.
    clip = models.ForeignKey(Clip, models.RESTRICT, related_name="assignments")
    transcriber = models.ForeignKey(Transcriber, models.RESTRICT, related_name="assignments")
    status = models.CharField(max_length=20, choices=Status, default=Status.CLAIMED)
    claimed_at = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)
    text = models.TextField(blank=True)
    noise = models.BooleanField(null=True, blank=True)
    difficulty = models.PositiveSmallIntegerField(null=True, blank=True)
    confidence = models.PositiveSmallIntegerField(null=True, blank=True)
    language = models.CharField(max_length=MAX_NAME, blank=True)
    work_seconds = models.FloatField(null=True, blank=True)
    approval_rate = models.FloatField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["transcriber", "clip"], name="one_turn_at_a_clip")
        ]
        indexes = [
            models.Index(fields=["expires_at"], condition=Q(status="claimed"), name="live_claims"),
            models.Index(fields=["transcriber", "status"], name="own_assignments"),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"

    @property
    def seconds_left(self) -> float:
        return max((self.expires_at - timezone.now()).total_seconds(), 0) if self.expires_at else 0
