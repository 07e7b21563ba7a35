from functools import cached_property

from django.db import models
from django.urls import reverse

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.models import MAX_NAME, StoredModel
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles
from crowdscribe.apps.experiments.plan import Plan
from crowdscribe.apps.jobs.models import Job


class Experiment(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="experiments")
    name = models.CharField(max_length=100)
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    settings = models.JSONField(help_text="Its plan.")
    data = models.CharField(
        max_length=MAX_NAME, blank=True, help_text="The file of its exact clips and answers."
    )
    base = models.JSONField(null=True, help_text="The files of the neural model that it tunes.")
    training = models.JSONField(default=dict, help_text="Each system's loss and dev WER so far.")
    findings = models.JSONField(null=True, help_text="What is not about one system.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.project.slug, self.pk])

    @cached_property
    def plan(self) -> Plan:
        return Plan.from_json(self.settings)

    @property
    def base_files(self) -> ModelFiles:
        """Once its job has found them."""
        return ModelFiles.from_json(self.base or {})

    def recommended(self) -> "Result | None":
        return next((result for result in self.results.all() if result.recommended), None)


class Result(models.Model):
    """How one system did in one experiment. Rates are in percent."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="results")
    system = models.CharField(max_length=50)
    label = models.CharField(max_length=100)
    wer = models.FloatField()
    ser = models.FloatField()
    dev_wer = models.FloatField()
    recommended = models.BooleanField()
    figures = models.JSONField(help_text="Intervals, paired tests, speakers and confusions.")
    hypotheses = models.JSONField(help_text="What it heard in each test clip.")
    speech_models = models.ManyToManyField(StoredModel, related_name="results")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["experiment", "system"], name="one_result_a_system")
        ]

    def __str__(self) -> str:
        return self.label
