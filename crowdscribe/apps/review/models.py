from decimal import Decimal

from django.db import models

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import MAX_NAME
from crowdscribe.apps.hits.models import Assignment, PublicLink, Transcriber, Visit
from crowdscribe.apps.prolific.errands import REPLY_AWAITED, SELDOM, Errand

MILLS_PER_CENT = 10
DELETED_ANSWER = "deleted answer:"  # how the key of a reward starts once its answer is gone


def amount_of(mills: int) -> Decimal:
    return Decimal(mills).scaleb(-3)


class Payout(models.Model):
    """A list of sums for the requester to pay. Its work is in no other."""

    class Form(models.TextChoices):
        CSV = "csv", "Everyone, as CSV"
        PROLIFIC = "prolific", "Prolific's people, a file for each study"

    project = models.ForeignKey(Project, models.CASCADE, related_name="payouts")
    form = models.CharField(max_length=20, choices=Form)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Payout {self.pk}"


class BonusPayment(Errand):
    """Some of a payout's lines, on their way through Prolific."""

    class State(models.TextChoices):
        WANTED = "wanted", "Being priced"
        FAILED = "failed", "Not possible"
        PRICED = "priced", "Not paid yet"
        CONFIRMED = "confirmed", "Being sent"
        SENT = "sent", "Awaiting Prolific's reply"
        PAID = "paid"

    project = models.ForeignKey(Project, models.CASCADE, related_name="bonus_payments")
    payout = models.ForeignKey(Payout, models.CASCADE, related_name="payments")
    study = models.CharField(max_length=MAX_NAME)
    state = models.CharField(max_length=20, choices=State, default=State.WANTED)
    cents = models.PositiveBigIntegerField(default=0)
    total_cents = models.PositiveBigIntegerField(default=0, help_text="With fees and tax.")
    elsewhere_cents = models.PositiveBigIntegerField(
        default=0, help_text="The study's bonuses that the site had no record of."
    )
    seems_paid = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Payment {self.pk}"

    @property
    def in_doubt(self) -> bool:
        return self.state == self.State.SENT and self.age > REPLY_AWAITED

    @property
    def can_be_called_unpaid(self) -> bool:
        """Prolific pays some minutes after it is asked, and until then shows no sign of it."""
        return self.state == self.State.SENT and self.age > SELDOM

    @property
    def downloaded(self) -> bool:
        return self.lines.filter(downloaded=True).exists()

    @property
    def needs_checking(self) -> bool:
        """Its people may have had this money another way."""
        return self.state == self.State.PRICED and bool(self.elsewhere_cents or self.downloaded)

    @property
    def can_be_cancelled(self) -> bool:
        return self.state not in (self.State.SENT, self.State.PAID)


class PayoutLine(models.Model):
    payout = models.ForeignKey(Payout, models.CASCADE, related_name="lines")
    transcriber = models.ForeignKey(Transcriber, models.RESTRICT, related_name="payout_lines")
    cents = models.PositiveBigIntegerField()
    study = models.CharField(
        max_length=MAX_NAME, blank=True, help_text="Prolific takes a file for each of its studies."
    )
    link = models.ForeignKey(PublicLink, models.SET_NULL, null=True, blank=True, related_name="+")
    payment = models.ForeignKey(
        BonusPayment, models.SET_NULL, null=True, blank=True, related_name="lines"
    )
    downloaded = models.BooleanField(default=False, help_text="So it may have been paid by hand.")

    def __str__(self) -> str:
        return f"{self.transcriber} in {self.payout}"

    @property
    def amount(self) -> Decimal:
        return Decimal(self.cents).scaleb(-2)


class Entry(models.Model):
    """Money that someone has earned. Its amount never changes, and none is taken back."""

    class Kind(models.TextChoices):
        REWARD = "reward"
        BONUS = "bonus"
        TIME = "time"

    project = models.ForeignKey(Project, models.CASCADE, related_name="ledger")
    transcriber = models.ForeignKey(Transcriber, models.RESTRICT, related_name="ledger")
    visit = models.ForeignKey(Visit, models.SET_NULL, null=True, blank=True, related_name="ledger")
    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=MAX_NAME, help_text="What it is for, which is paid once.")
    # Whole numbers, because SQLite would add decimals up as floats.
    mills = models.PositiveBigIntegerField(help_text="Thousandths of the project's currency.")
    seconds = models.FloatField(default=0, help_text="Of work that is paid by the hour.")
    note = models.CharField(max_length=500, blank=True)
    payout = models.ForeignKey(Payout, models.RESTRICT, null=True, related_name="entries")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "ledger entries"
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="paid_once")]

    def __str__(self) -> str:
        return f"{self.kind} for {self.transcriber}"

    @property
    def amount(self) -> Decimal:
        return amount_of(self.mills)


class Appeal(models.Model):
    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="appeal")
    text = models.TextField(max_length=2000)
    reply = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    settled_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Appeal about {self.assignment}"


class Anonymised(models.Model):
    """Keyed hashes by which an import, or their own return, is known to be this person's."""

    transcriber = models.OneToOneField(Transcriber, models.CASCADE, related_name="anonymised")
    name_digest = models.CharField(max_length=64)
    identity_digest = models.CharField(max_length=64, help_text="Of their account or their id.")

    class Meta:
        verbose_name_plural = "anonymised"

    def __str__(self) -> str:
        return str(self.transcriber)
