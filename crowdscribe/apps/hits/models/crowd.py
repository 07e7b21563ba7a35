"""The people who answer, and the links by which strangers arrive."""

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.accounts.secret_links import SecretField
from crowdscribe.apps.corpus.models import MAX_NAME
from crowdscribe.apps.hits.recruiting import prolific


class Marketplace(models.TextChoices):
    PROLIFIC = "prolific"
    CONNECT = "connect", "CloudResearch Connect"
    OTHER = "other", "Another site"


class Transcriber(models.Model):
    """Someone who answers in one project. Imported and recruited ones have no account."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="transcribers")
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=MAX_NAME, help_text="The `worker` in tables.")
    marketplace = models.CharField(max_length=20, choices=Marketplace, blank=True)
    external_id = models.CharField(max_length=100, blank=True, help_text="At the marketplace.")
    native_language = models.CharField(max_length=20, blank=True)
    experienced = models.BooleanField(null=True, blank=True)
    passed_entry_test = models.BooleanField(null=True, blank=True)
    blocked = models.BooleanField(default=False)
    approvals = models.PositiveIntegerField(default=0)
    rejections = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_transcriber_a_name"),
            models.UniqueConstraint(fields=["project", "user"], name="one_transcriber_a_user"),
            models.UniqueConstraint(
                fields=["project", "marketplace", "external_id"],
                condition=~Q(external_id=""),
                name="one_transcriber_an_id",
            ),
        ]

    def __str__(self) -> str:
        return self.name or "Trusted transcript"  # from a table with no worker column

    @property
    def approval_rate(self) -> float | None:
        decided = self.approvals + self.rejections
        return self.approvals / decided if decided else None


class PublicLink(models.Model):
    """Lets people from a marketplace work without an account."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="public_links")
    name = models.CharField(max_length=100)
    marketplace = models.CharField(max_length=20, choices=Marketplace, default=Marketplace.OTHER)
    id_parameter = models.CharField(
        max_length=50,
        validators=[RegexValidator(r"^[A-Za-z0-9_.-]+\Z", "Use letters, digits and _ . - only.")],
        help_text="The name under which the marketplace adds a person's id to the link.",
    )
    clips_per_visit = models.PositiveIntegerField(
        default=20, validators=[MinValueValidator(1), MaxValueValidator(1000)]
    )
    consent = models.TextField(
        "consent text",
        max_length=20_000,
        blank=True,
        help_text="People must agree to this before they hear anything.",
    )
    completion_code = models.CharField(max_length=100, blank=True)
    completion_url = models.URLField(
        "completion address",
        max_length=500,
        blank=True,
        help_text="People are sent here when they finish.",
    )
    screen_out_code = models.CharField(
        "screen-out code",
        max_length=100,
        blank=True,
        help_text="For those who fail the entry test. With none, they return the task.",
    )
    token = SecretField()
    active = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("public-link", args=[self.token])

    @property
    def study_address(self) -> str:
        """Prolific fills in a placeholder; the others add the parameter themselves."""
        query = f"?{prolific.study_parameters(self.id_parameter)}" if self.for_prolific else ""
        return self.get_absolute_url() + query

    @property
    def for_prolific(self) -> bool:
        return self.marketplace == Marketplace.PROLIFIC

    @property
    def own_study(self) -> str:
        """Prolific's id for the study that the site made for this link, if it did."""
        return self.study.remote_id if hasattr(self, "study") else ""

    @property
    def screen_out_url(self) -> str:
        return prolific.return_address(self.screen_out_code) if self.for_prolific else ""


class Visit(models.Model):
    """One stay by way of a public link.

    Anyone can put any id in an address, so a browser sees only the work of its own visits.
    """

    class Outcome(models.TextChoices):
        FINISHED = "finished"
        SCREENED_OUT = "screened-out"

    link = models.ForeignKey(PublicLink, models.CASCADE, related_name="visits")
    transcriber = models.ForeignKey(Transcriber, models.CASCADE, related_name="visits")
    token = SecretField()
    consent = models.TextField(blank=True, help_text="The text as it was when they agreed.")
    study_id = models.CharField(max_length=100, blank=True, help_text="At the marketplace.")
    session_id = models.CharField(
        max_length=100, blank=True, help_text="The marketplace's name for this turn at its study."
    )
    earlier = models.ManyToManyField(
        "self",
        symmetrical=False,
        blank=True,
        related_name="+",
        help_text="The person's visits that their browser held when this one began.",
    )
    outcome = models.CharField(
        max_length=20, choices=Outcome, blank=True, help_text="Once they are told, it stays."
    )
    started_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Visit {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("resume-visit", args=[self.token])
