import secrets
from typing import Any

from django.db import models
from django.urls import reverse

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.models import MAX_NAME, Clip, Recording
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.apps.jobs.models import Job


def new_folder() -> str:
    return secrets.token_hex(8)


class WithJob(models.Manager[Any]):
    """A state is read off the row and its job. Read apart, a job that ends between looks failed."""

    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().select_related("job")


class Transfer(models.Model):
    """Files on their way in or out, and the job that works on them."""

    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    folder = models.CharField(max_length=16, default=new_folder, editable=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = WithJob()

    class Meta:
        abstract = True


class Import(Transfer):
    """An upload is read for a preview, and stored once it is confirmed. Then its files go."""

    PARTS = ("table", "audio", "gold")

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    table_name = models.CharField(max_length=MAX_NAME)
    audio_name = models.CharField(max_length=MAX_NAME, blank=True)
    gold_name = models.CharField(max_length=MAX_NAME, blank=True)
    recording = models.ForeignKey(
        Recording, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Of a draft."
    )
    columns = models.JSONField(default=dict, blank=True, help_text="Headings that a person chose.")
    headings = models.JSONField(default=list, blank=True, help_text="Those to choose from.")
    summary = models.JSONField(null=True, blank=True)
    confirmed = models.BooleanField(default=False)
    stored = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.table_name

    def get_absolute_url(self) -> str:
        return reverse("import-preview", args=[self.project.slug, self.pk])

    def stored_name(self, part: str) -> str:
        return self.project.file_name("imports", f"{self.folder}-{part}")

    @property
    def state(self) -> str:
        if self.stored:
            return "done"
        if self.job and self.job.unfinished:
            return "importing" if self.confirmed else "reading"
        return "ready" if self.summary and not self.confirmed else "failed"


class Export(Transfer):
    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    terms = models.JSONField(help_text="What was asked for.")
    file_name = models.CharField(max_length=MAX_NAME, blank=True, help_text="Empty until made.")
    size = models.PositiveBigIntegerField(null=True, blank=True)
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return str(self.request)

    @property
    def request(self) -> ExportRequest:
        return ExportRequest(**self.terms)

    @property
    def stored_name(self) -> str:
        return self.project.file_name("exports", self.folder)

    @property
    def state(self) -> str:
        if self.file_name:
            return "done"
        return "working" if self.job and self.job.unfinished else "failed"


class ClipAddress(models.Model):
    """The URL or path that a table gave for a clip with a bare name. No other one is that clip."""

    clip = models.OneToOneField(Clip, models.CASCADE, related_name="+")
    address = models.TextField()

    class Meta:
        verbose_name_plural = "clip addresses"

    def __str__(self) -> str:
        return self.address
