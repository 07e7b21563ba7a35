from django.db import models

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Clip, Recording
from crowdscribe.apps.jobs.models import Job
from crowdscribe.text.tags import PRIVATE_TAGS

MAX_TERM = 200
TAGS = [(tag, tag) for tag in PRIVATE_TAGS]


class PrivacySettings(models.Model):
    """A project has none until something in it is hidden, which keeps the others' work cheap."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    hide_file_names = models.BooleanField(
        "Replace file names with codes",
        default=False,
        help_text="Recordings and clips are then called recording-12 and recording-12-0001, "
        "on every page and in every export.",
    )
    wait_for_drafts = models.BooleanField(
        "Hold clips back until they have a draft",
        default=True,
        help_text="While there are names to hide. With no draft, a name is found only after "
        "someone has heard and typed it.",
    )
    job = models.ForeignKey(Job, models.SET_NULL, null=True, editable=False, related_name="+")

    class Meta:
        verbose_name_plural = "privacy settings"

    def __str__(self) -> str:
        return f"Privacy in {self.project}"

    @classmethod
    def of(cls, project: Project) -> "PrivacySettings":
        return cls.objects.filter(project=project).first() or cls(project=project)


class Term(models.Model):
    """A name or phrase to hide wherever it is said or written."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="hidden_terms")
    text = models.CharField(max_length=MAX_TERM)
    tag = models.CharField(max_length=20, choices=TAGS)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "text"], name="one_term_a_text")]

    def __str__(self) -> str:
        return f"{self.tag} {self.pk}"


class Stretch(models.Model):
    """Hidden time. It outlives the text that it was found in, which may be drafted again."""

    class Source(models.TextChoices):
        MARKED = "marked", "Marked"
        TERM = "term", "Found"
        TYPED = "typed", "Typed as a tag"

    project = models.ForeignKey(Project, models.CASCADE, related_name="hidden_stretches")
    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="+")
    clip = models.ForeignKey(
        Clip, models.CASCADE, null=True, related_name="+", help_text="If that has no recording."
    )
    start = models.FloatField()
    end = models.FloatField()
    tag = models.CharField(max_length=20, choices=TAGS)
    source = models.CharField(max_length=10, choices=Source)
    term = models.ForeignKey(Term, models.SET_NULL, null=True, related_name="stretches")
    unplaced = models.BooleanField(
        default=False, help_text="The words have no times, so all of their clip's sound is hidden."
    )
    shown = models.BooleanField(default=False, help_text="Again, and so it is not found again.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "stretches"
        indexes = [models.Index(fields=["recording", "start"], name="stretches_in_order")]

    def __str__(self) -> str:
        return f"{self.tag} from {self.start:.2f} to {self.end:.2f}"


class Original(models.Model):
    """What a column held before something in it was hidden. Only requesters' pages read it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="originals")
    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="+")
    clip = models.ForeignKey(Clip, models.CASCADE, null=True, related_name="originals")
    column = models.CharField(max_length=50)
    row = models.PositiveBigIntegerField()
    value = models.JSONField()
    digest = models.CharField(max_length=64, help_text="Of what took its place.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["column", "row"], name="one_original_a_cell")
        ]

    def __str__(self) -> str:
        return f"{self.column} {self.row}"
