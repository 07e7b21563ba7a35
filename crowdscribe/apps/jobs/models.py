from django.db import models
from django.utils import timezone

from crowdscribe.apps.accounts.models import Project


class Queue(models.TextChoices):
    """Separate queues, so that an experiment never delays a consensus or an upload."""

    SHORT = "short"
    LONG = "long"
    BULK = "bulk"  # the many children of large jobs
    MODEL = "model"  # all that needs a neural model, which its workers keep loaded


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"  # for its children
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = [Status.QUEUED, Status.RUNNING, Status.WAITING]


class Job(models.Model):
    """One piece of background work. The row is the truth; a message only says that it exists."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    kind = models.CharField(max_length=100)
    arguments = models.JSONField()
    key = models.CharField(max_length=64, db_index=True, help_text="Of the kind and arguments.")
    queue = models.CharField(max_length=20, choices=Queue)
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    outages = models.PositiveIntegerField(default=0, help_text="Tries that a service cut short.")
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    activity = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)
    progress_after_children = models.FloatField(default=0)
    awaited_since = models.DateTimeField(null=True, help_text="When it last made children.")
    due_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["status", "queue"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def stopped(self) -> bool:
        return self.status in (Status.FAILED, Status.CANCELLED)

    def share_done(self) -> float:
        if self.status == Status.DONE:
            return 1
        if self.status != Status.WAITING:
            return self.progress
        awaited = self.children.filter(due_at__gte=self.awaited_since).defer("arguments", "result")
        shares = [child.share_done() for child in awaited] or [1]
        span = self.progress_after_children - self.progress
        return self.progress + span * sum(shares) / len(shares)

    def seconds_left(self) -> float | None:
        """At the pace so far. None until there is a pace to go by."""
        share = self.share_done()
        if not self.unfinished or self.started_at is None or share < 0.05:
            return None
        return (timezone.now() - self.started_at).total_seconds() * (1 - share) / share


class CachedResult(models.Model):
    """A costly result, under a key made from everything that went into it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="cached_results")
    key = models.CharField(max_length=64)
    value = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_result_a_key")]

    def __str__(self) -> str:
        return self.key
