from decimal import Decimal

from django.conf import settings
from django.db import models
from django.urls import reverse

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.accounts.sealing import CredentialField, unseal
from crowdscribe.apps.accounts.secret_links import new_token
from crowdscribe.apps.hits.models import Batch, PublicLink
from crowdscribe.apps.prolific.client import Prolific, Refused
from crowdscribe.apps.prolific.errands import Errand


def from_cents(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


class Account(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="prolific_account")
    sealed_token = CredentialField()
    remote_project = models.CharField(max_length=24, blank=True, help_text="Where studies go.")

    def __str__(self) -> str:
        return f"Prolific for {self.project}"

    @classmethod
    def token_of(cls, project: Project) -> str | None:
        """None also after a restore, or a change of the site's secret key."""
        account = cls.objects.filter(project=project).first()
        return unseal(account.sealed_token, settings.SECRET_KEY) if account else None

    @classmethod
    def client_of(cls, project: Project, seconds: float = Prolific.seconds) -> Prolific:
        if token := cls.token_of(project):
            return Prolific(token, seconds)
        raise Refused("The project has no Prolific token. Enter one under Crowd, Prolific.")


class Study(Errand):
    """It has a public link of its own. Sums are in cents or pence."""

    class State(models.TextChoices):
        WANTED = "wanted", "Being made"
        ASKED = "asked", "Being made"
        FAILED = "failed", "Not made"
        DRAFT = "draft", "Not published"
        CONFIRMED = "confirmed", "Being published"
        PUBLISHING = "publishing", "Being published"
        PUBLISHED = "published"
        ENDED = "ended"

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    link = models.OneToOneField(PublicLink, models.CASCADE, related_name="study")
    batches = models.ManyToManyField(Batch, related_name="studies")
    reference = models.CharField(
        max_length=32, default=new_token, help_text="It finds a study whose id never arrived."
    )
    title = models.CharField(max_length=100)
    description = models.TextField()
    places = models.PositiveIntegerField()
    minutes = models.PositiveIntegerField()
    reward_cents = models.PositiveIntegerField()
    screen_out_cents = models.PositiveIntegerField(null=True, blank=True)
    state = models.CharField(max_length=20, choices=State, default=State.WANTED)
    status = models.CharField(max_length=30, blank=True, help_text="As Prolific last gave it.")
    rewards = models.PositiveBigIntegerField(default=0)
    fees = models.PositiveBigIntegerField(default=0)
    tax = models.PositiveBigIntegerField(default=0)
    committed_cents = models.PositiveBigIntegerField(default=0, help_text="Against the cap.")
    paused_here = models.BooleanField(default=False, help_text="Only then is it resumed from here.")
    stopping = models.BooleanField(default=False)
    at_work = models.PositiveIntegerField(default=0)
    approved = models.PositiveIntegerField(default=0)
    undecided = models.PositiveIntegerField(default=0, help_text="With no visit that ended.")
    timed_out = models.PositiveIntegerField(default=0, help_text="Though their visit ended.")

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return f"Study {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.project.slug, self.pk])

    @property
    def internal_name(self) -> str:
        return f"crowdscribe {self.reference}"

    @property
    def price_cents(self) -> int:
        return self.rewards + self.fees + self.tax

    @property
    def spent_cents(self) -> int:
        """Until it ends, its price is that of all its places."""
        if self.state == self.State.PUBLISHED:
            return self.price_cents * min(self.approved, self.places) // self.places
        return self.committed_cents if self.state == self.State.ENDED else 0

    @property
    def needs_attention(self) -> bool:
        return bool(self.note or self.undecided or self.timed_out)

    @property
    def label(self) -> str:
        if self.stopping and self.state != self.State.ENDED:
            return "Stopping"
        shown = self.state == self.State.PUBLISHED and self.status
        return self.status.capitalize() if shown else self.get_state_display()
