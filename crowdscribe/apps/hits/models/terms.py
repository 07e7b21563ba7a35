"""What a requester sets: a batch's terms, and what holds for all of a project's work."""

from decimal import Decimal
from functools import cache

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.prepared import Argument, PreparedObjects
from crowdscribe.apps.hits.default_texts import INSTRUCTIONS
from crowdscribe.fusion.reviewing.doubts import Kind

MAX_ASSIGNMENTS = 25
ASSIGNMENT_LIMITS = [MinValueValidator(1), MaxValueValidator(MAX_ASSIGNMENTS)]
QUESTIONS = {
    "noise": "Background noise",
    "difficulty": "Difficulty",
    "confidence": "Confidence",
    "language": "Language",
}
KINDS = {
    Kind.BLIND.value: "Type blind",
    Kind.CORRECT.value: "Correct a draft",
    Kind.SETTLE.value: "Settle a doubt",
}


def style_guide() -> str:
    return INSTRUCTIONS


def all_questions() -> list[str]:
    return list(QUESTIONS)


class Batch(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Audience(models.TextChoices):
        ANYONE = "anyone", "Members, and people who come by a public link"
        MEMBERS = "members", "Only the project's members"
        VISITORS = "visitors", "Only people who come by a public link"

    class Scatter(models.TextChoices):
        EVERYONE = "everyone", "For everyone"
        VISITORS = "visitors", "Only for people who come by a public link"
        OFF = "off", "For nobody"

    class Purpose(models.TextChoices):
        WORK = "work"  # the only one that keeps its clips out of later launches
        TRIAL = "trial"
        AUDIT = "audit"

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=KINDS, default=Kind.BLIND.value)
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.WORK)
    trust = models.JSONField(
        default=list, blank=True, help_text="In the machine, at launch. It sets what is doubtful."
    )
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    audience = models.CharField(
        "who may take it", max_length=10, choices=Audience, default=Audience.ANYONE
    )
    scatter = models.CharField(max_length=10, choices=Scatter, default=Scatter.VISITORS)
    scatter_share = models.PositiveIntegerField(
        "most of a recording for one person, in percent",
        default=20,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
    )
    instructions = models.TextField(default=style_guide, max_length=20_000)
    questions = models.JSONField(default=all_questions, blank=True)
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
        "reward per answer",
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
    auto_approve_hours = models.PositiveIntegerField(
        "approve by itself after, in hours",
        default=72,
        validators=[MaxValueValidator(30 * 24)],
        help_text="An answer that nobody has reviewed by then is approved.",
    )
    min_approval_rate = models.PositiveIntegerField(
        "least approval rate, in percent",
        default=95,
        validators=[MaxValueValidator(100)],
        help_text="In this project. Everyone starts with credit, so newcomers can work.",
    )
    native_language = models.CharField(max_length=20, blank=True)
    entry_test = models.BooleanField("Newcomers must pass the entry test", default=False)
    gold_rate = models.PositiveIntegerField(
        "hidden gold clips, in percent",
        default=0,
        validators=[MaxValueValidator(50)],
        help_text="Clips with a known transcript, mixed in and paid like the others.",
    )
    check_budget = models.PositiveIntegerField(default=0, help_text="Answers to hidden gold.")
    checks_taken = models.PositiveIntegerField(default=0)
    imported = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    drafts_hidden_at = models.DateTimeField(
        null=True, editable=False, help_text="When hiding last changed one of its drafts."
    )

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.project.slug, self.pk])

    @property
    def most_per_hit(self) -> int:
        return self.max_assignments_per_hit or self.assignments_per_hit


class WorkSettings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    glossary = models.TextField(
        blank=True,
        max_length=20_000,
        help_text="Names and terms as you want them spelled, one to a line. "
        "A note may follow a colon.",
    )
    tags = models.TextField(
        blank=True,
        max_length=500,
        default="[inaudible]\n[no speech]\n[crosstalk]",
        help_text="One to a line, in square brackets. Each gets a button.",
    )
    letters = models.CharField(
        "letters that get a button",
        max_length=60,
        blank=True,
        help_text="Left empty, the accented letters of the project's languages.",
    )
    entry_clips = models.PositiveIntegerField(
        "clips in the entry test",
        default=3,
        validators=[MinValueValidator(1), MaxValueValidator(20)],
        help_text="The project's first gold clips. The test is not paid, so keep it short.",
    )
    entry_max_wer = models.PositiveIntegerField(
        "highest WER that passes, in percent", default=25, validators=[MaxValueValidator(100)]
    )
    budget_cap = models.DecimalField(
        "budget cap",
        max_digits=12,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="Batches, extensions and bonuses that could pass it are refused.",
    )
    extra_pay = models.DecimalField(
        max_digits=15, decimal_places=3, default=0, help_text="Bonuses, and pay by the hour."
    )

    class Meta:
        verbose_name_plural = "work settings"

    def __str__(self) -> str:
        return f"Work in {self.project}"

    @classmethod
    def of(cls, project: Project) -> "WorkSettings":
        stored = _stored_settings()(project=project.pk)
        return stored[0] if stored else cls(project=project)


@cache  # No queryset can be made until every model is loaded.
def _stored_settings() -> PreparedObjects[WorkSettings]:
    return PreparedObjects(WorkSettings.objects.filter(project=Argument("project")))
