"""HITs, and each person's turn at one."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from crowdscribe.apps.corpus.models import MAX_NAME, Clip
from crowdscribe.apps.hits.models.crowd import Transcriber, Visit
from crowdscribe.apps.hits.models.terms import Batch
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.fusion.reviewing.sheets import Sheet


class Hit(models.Model):
    """One clip in one batch. `wanted` is always `places` plus `answered` plus the live claims."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="hits")
    clip = models.ForeignKey(Clip, models.RESTRICT, related_name="hits")
    wanted = models.PositiveIntegerField()
    places = models.PositiveIntegerField(help_text="Assignments that nobody holds.")
    answered = models.PositiveIntegerField(default=0)
    closed = models.BooleanField(default=False, help_text="A place given up is not offered again.")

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
            # SQLite passes it over, and reads every filled HIT, unless it has all that is asked.
            models.Index(
                fields=["batch", "id", "places", "clip"],
                condition=Q(places__gt=0),
                name="open_hits",
            )
        ]

    def __str__(self) -> str:
        return f"HIT {self.pk}"


class Assignment(models.Model):
    """One transcriber's turn at a clip, and then their answer."""

    class Purpose(models.TextChoices):
        WORK = "work"  # the only kind with a HIT
        CHECK = "check", "Hidden gold"
        ENTRY = "entry", "Entry test"

    class Status(models.TextChoices):
        CLAIMED = "claimed", _("Being typed")
        EXPIRED = "expired", _("Time ran out")
        SKIPPED = "skipped", _("Skipped")
        SUBMITTED = "submitted", _("Awaiting review")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        SURPLUS = "surplus", _("Late")  # Others had filled the HIT; the requester decides.
        DECLINED = "declined", _("Not needed")  # Unlike a rejection, it costs no approval rate.
        TESTED = "tested", _("Entry test")

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="assignments")
    hit = models.ForeignKey(Hit, models.CASCADE, null=True, blank=True, related_name="assignments")
    # The HIT's clip again, so that the database itself can refuse a second turn at it.
    clip = models.ForeignKey(Clip, models.RESTRICT, related_name="assignments")
    transcriber = models.ForeignKey(
        Transcriber, models.RESTRICT, related_name="assignments", db_index=False
    )
    visit = models.ForeignKey(
        Visit, models.SET_NULL, null=True, blank=True, related_name="assignments"
    )
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.WORK)
    status = models.CharField(max_length=20, choices=Status, default=Status.CLAIMED)
    claimed_at = models.DateTimeField(
        null=True, blank=True, help_text="Empty while it is only held as their next clip."
    )
    expires_at = models.DateTimeField(null=True, blank=True)
    draft = models.JSONField(null=True, blank=True)
    # These two may hold a planted error, as the saved typing above may. Nobody else sees them.
    sheet = models.JSONField(null=True, blank=True, help_text="Empty if it is typed blind.")
    reply = models.TextField(blank=True, help_text="To the sheet, as it was sent.")
    mended = models.BooleanField(null=True, blank=True, help_text="The planted error, if any.")
    luck = models.FloatField(default=0, help_text="The chance of mending that at random.")
    words = models.PositiveIntegerField(default=0, help_text="Of a draft that was corrected.")
    overreach = models.FloatField(default=0, help_text="Changes to it, beyond its likely errors.")
    submitted_at = models.DateTimeField(null=True, blank=True)
    text = models.TextField(blank=True)
    sent_digest = models.CharField(
        max_length=64, blank=True, help_text="Of what was sent, if something in it has been hidden."
    )
    noise = models.BooleanField(null=True, blank=True)
    difficulty = models.PositiveSmallIntegerField(null=True, blank=True)
    confidence = models.PositiveSmallIntegerField(null=True, blank=True)
    language = models.CharField(max_length=MAX_NAME, blank=True)
    work_seconds = models.FloatField(null=True, blank=True)
    approval_rate = models.FloatField(null=True, blank=True)
    listened = models.FloatField(null=True, blank=True, help_text="The share that was played.")
    pasted = models.BooleanField(default=False)
    flags = models.CharField(max_length=100, blank=True, help_text="Separated by spaces.")
    suspicion = models.FloatField(default=0)
    approve_at = models.DateTimeField(null=True, blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    reason = models.TextField(blank=True, help_text="For the decision.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["transcriber", "clip"], name="one_turn_at_a_clip")
        ]
        indexes = [
            models.Index(fields=["expires_at"], condition=Q(status="claimed"), name="live_claims"),
            models.Index(fields=["transcriber", "status"], name="own_assignments"),
            models.Index(fields=["batch", "status", "-suspicion"], name="review_queue"),
            # The statistics and the balances read these two, in this order, and not the table.
            models.Index(
                fields=["batch", "status", "noise", "difficulty", "confidence"], name="responses"
            ),
            models.Index(
                fields=["batch", "transcriber", "status", "work_seconds"], name="earnings"
            ),
            models.Index(
                fields=["approve_at"], condition=Q(approve_at__isnull=False), name="to_approve"
            ),
            models.Index(fields=["transcriber"], condition=Q(sheet__isnull=False), name="reviews"),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"

    def shown(self) -> Sheet | None:
        return Sheet.from_json(self.sheet) if self.sheet else None

    @property
    def as_sent(self) -> str:
        return self.reply if self.sheet else self.text

    @staticmethod
    def digest(text: str) -> str:
        return content_key(text.split())

    def was_sent(self, text: str) -> bool:
        return text.split() == self.as_sent.split() or self.digest(text) == self.sent_digest

    @property
    def seconds_left(self) -> float:
        return max((self.expires_at - timezone.now()).total_seconds(), 0) if self.expires_at else 0

    @property
    def open_to_answer(self) -> bool:
        return self.status in (self.Status.CLAIMED, self.Status.EXPIRED)

    @property
    def undecided(self) -> bool:
        return self.status in UNDECIDED

    @property
    def refused(self) -> bool:
        return self.status in (self.Status.REJECTED, self.Status.DECLINED)


COUNTED = [Assignment.Status.SUBMITTED, Assignment.Status.APPROVED]
UNANSWERED = [Assignment.Status.CLAIMED, Assignment.Status.EXPIRED, Assignment.Status.SKIPPED]
UNDECIDED = [Assignment.Status.SUBMITTED, Assignment.Status.SURPLUS]


class Withdrawal(models.Model):
    """Stands for an assignment that was deleted with its clip. It holds nothing that was said."""

    turn = models.PositiveBigIntegerField(db_index=True, help_text="The assignment's id.")
    transcriber = models.ForeignKey(Transcriber, models.CASCADE, related_name="withdrawals")
    visit = models.ForeignKey(
        Visit, models.SET_NULL, null=True, blank=True, related_name="withdrawals"
    )
    paid = models.BooleanField(default=False)
    answered = models.BooleanField(default=False, help_text="It counts among a visit's clips.")

    def __str__(self) -> str:
        return f"Withdrawal of assignment {self.turn}"


class Report(models.Model):
    """A transcriber's word that a clip cannot be transcribed, or is not one speaker's own."""

    class Problem(models.TextChoices):
        NO_SOUND = "no-sound", _("It does not play, or is silent")
        UNINTELLIGIBLE = "unintelligible", _("Nothing can be understood")
        LANGUAGE = "language", _("It is in a language that I do not know")
        PRIVATE = "private", _("It is private or offensive")
        WRONG_SPEAKER = "wrong-speaker", _("It has the wrong speaker")
        SEVERAL_SPEAKERS = "several-speakers", _("More than one person speaks")
        OTHER = "other", _("Something else")

    OF_SPEAKERS = (Problem.WRONG_SPEAKER, Problem.SEVERAL_SPEAKERS)

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="report")
    problem = models.CharField(max_length=20, choices=Problem)
    note = models.CharField(max_length=500, blank=True)
    settled = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.get_problem_display()
