from typing import Any, Self

from django.db import models

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.jobs.models import Job
from crowdscribe.formats import draft

MAX_NAME = 255


class Cutting(models.TextChoices):
    SPEAKERS = "speakers", "Find the speakers, and cut at their turns and pauses"
    CHANNELS = "channels", "Cut at pauses, each channel as one speaker"
    PAUSES = "pauses", "Cut at pauses only, with no speakers"
    WHOLE = "whole", "Keep whole: the files are already clips"


class Recording(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="recordings")
    name = models.CharField(max_length=MAX_NAME, help_text="Its clips' names start with this.")
    file_name = models.CharField(max_length=MAX_NAME, help_text="As it was uploaded.")
    file = models.FileField(max_length=MAX_NAME)
    cutting = models.CharField(max_length=20, choices=Cutting)
    speaker_count = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="As it was given. Without it, the number is found."
    )
    seconds = models.FloatField(null=True, blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    machine_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_recording_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class Speaker(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="speakers")
    name = models.CharField(max_length=MAX_NAME)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_speaker_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class Clip(models.Model):
    """A stretch of speech. An imported one has no recording, and may have no audio."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="clips")
    name = models.CharField(max_length=MAX_NAME)
    recording = models.ForeignKey(
        Recording, models.CASCADE, null=True, blank=True, related_name="clips"
    )
    speaker = models.ForeignKey(
        Speaker, models.SET_NULL, null=True, blank=True, related_name="clips"
    )
    language = models.CharField(max_length=20, help_text="The one that most transcribers marked.")
    start = models.FloatField(default=0)
    end = models.FloatField(default=0)
    audio = models.FileField(max_length=MAX_NAME, blank=True, help_text="Named by its content.")
    # An empty transcript says that nothing is spoken, which differs from having none.
    gold = models.TextField(null=True, blank=True)  # noqa: DJ001
    withdrawn = models.BooleanField(default=False, help_text="No transcriber is to hear it.")
    awaits_hiding = models.BooleanField(
        default=False, help_text="It has yet to be searched for names. Only requesters hear it."
    )
    channel = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Of its recording, from 0. Empty for the mix of them all."
    )
    replaced = models.BooleanField(
        default=False, help_text="It was split, joined or retimed. Its HITs, answers and gold stay."
    )
    stands_for = models.ManyToManyField(
        "self",
        symmetrical=False,
        editable=False,
        related_name="stand_ins",
        help_text="The replaced clips whose speech it has, which is not to be bought again.",
    )
    shares = models.JSONField(
        default=list, blank=True, help_text="Which words it took of each clip that it replaced."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_clip_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Draft(models.Model):
    """A machine's transcript of a clip. The columns repeat what lists need of `detail`."""

    clip = models.OneToOneField(Clip, models.CASCADE, primary_key=True, related_name="draft")
    text = models.TextField(blank=True)
    confidence = models.FloatField(null=True, blank=True, help_text="By the machine's own account.")
    detail = models.JSONField(help_text="Its words, with their times, confidences and rivals.")
    language = models.CharField(
        max_length=20, blank=True, help_text="The one that the machine was held to, if known."
    )
    model = models.CharField(max_length=MAX_NAME, blank=True)
    revision = models.CharField(max_length=64, blank=True)
    glossary = models.CharField(max_length=64, blank=True, help_text="The hash of its terms.")
    file_name = models.CharField(
        max_length=MAX_NAME, blank=True, help_text="For one that was brought, and not made here."
    )
    scorer = models.JSONField(
        null=True, blank=True, help_text="Its model's files, if that can score answers."
    )
    likelihoods = models.JSONField(default=dict, help_text="Of its clip's answers, by that model.")
    likelihoods_key = models.CharField(max_length=64, blank=True, help_text="Of those answers.")
    likelihoods_due = models.BooleanField(default=False, help_text="Its answers have changed.")
    shown = models.BooleanField(default=False, help_text="To transcribers, so it must not change.")
    typical = models.BooleanField(
        default=True,
        help_text="Its model is still the one at work, and did not train on this clip.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["clip"], condition=models.Q(likelihoods_due=True), name="likelihoods_due"
            )
        ]

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, clip: Clip, whole: draft.Draft, **origin: Any) -> Self:
        """Not yet saved: that is for `store_drafts`."""
        detail = whole.to_json()
        return cls(clip=clip, text=whole.text, confidence=whole.confidence, detail=detail, **origin)

    def whole(self) -> draft.Draft:
        return draft.Draft.from_json(self.detail)

    @property
    def origin(self) -> str:
        return self.file_name or self.model


class DraftingChoice(models.Model):
    """The model that a project has chosen to draft a language."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="drafting_choices")
    language = models.CharField(max_length=20)
    name = models.CharField(max_length=MAX_NAME, help_text="default, off, sphinx or a hub name.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "language"], name="one_drafter_a_language")
        ]

    def __str__(self) -> str:
        return self.name


class StoredModel(models.Model):
    """A speech model: a base that someone registered, or one that an experiment adapted."""

    project = models.ForeignKey(
        Project,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="speech_models",
        help_text="With none, every project has it.",
    )
    name = models.CharField(max_length=MAX_NAME)
    language = models.CharField(max_length=20)
    adapted = models.BooleanField(default=False)
    neural = models.BooleanField(default=False, help_text="It drafts, and is not a Sphinx one.")
    at_work = models.BooleanField(
        default=False, help_text="It scores answers and transcribes new recordings."
    )
    trained_on = models.ManyToManyField(Clip, editable=False, related_name="taught")
    parts = models.JSONField(null=True, help_text="Its files. None until it has been checked.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "speech model"

    def __str__(self) -> str:
        return self.name
