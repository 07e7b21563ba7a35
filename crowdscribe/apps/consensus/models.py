from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.fusion import consensus
from crowdscribe.fusion.rewording import reworded
from crowdscribe.fusion.settings import ALPHA, BETA, EMPTY_CONFIDENCE, Settings
from crowdscribe.text.normalise import spoken_words

SHARE = [MinValueValidator(0), MaxValueValidator(1)]
UNCHECKED = models.Q(consensus__checked=False, consensus__corrected=False)  # of clips


class Method(models.TextChoices):
    BEST = "best", "Best: learned ranking, with worker skill and the audio"
    WEIGHTED = "weighted", "Weighted ROVER: votes weighted by reliability"
    ROVER = "rover", "Plain ROVER: every vote counts the same"
    ASTAR = "astar", "A* alignment, with votes weighted by reliability"


class FusionSettings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    method = models.CharField(max_length=20, choices=Method, default=Method.BEST)
    alpha = models.FloatField(
        "Weight of word counts (α)",
        null=True,
        blank=True,
        validators=SHARE,
        help_text=f"The rest of a vote is its reliability. Left empty, it is {ALPHA}.",
    )
    beta = models.FloatField(
        "Weight of the questionnaire (β)",
        null=True,
        blank=True,
        validators=SHARE,
        help_text=f"The rest of reliability is agreement and audio fit. Left empty, it is {BETA}.",
    )
    empty_confidence = models.FloatField(
        "Confidence of an empty vote",
        null=True,
        blank=True,
        validators=SHARE,
        help_text=f"How much leaving a word out counts. Left empty, it is {EMPTY_CONFIDENCE}.",
    )

    class Meta:
        verbose_name_plural = "fusion settings"

    def __str__(self) -> str:
        return f"Fusion in {self.project}"

    @classmethod
    def of(cls, project: Project) -> "FusionSettings":
        return cls.objects.filter(project=project).first() or cls(project=project)

    def resolved(self) -> Settings:
        return Settings(
            method=self.method,
            language=self.project.language,
            alpha=ALPHA if self.alpha is None else self.alpha,
            beta=BETA if self.beta is None else self.beta,
            empty_confidence=(
                EMPTY_CONFIDENCE if self.empty_confidence is None else self.empty_confidence
            ),
        )


class ProjectHistory(models.Model):
    """What all of a project's answers say about each worker, as of the last refresh."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    learned = models.JSONField()
    as_of = models.DateTimeField()
    refresh_seconds = models.FloatField()

    class Meta:
        verbose_name_plural = "project histories"

    def __str__(self) -> str:
        return f"History of {self.project}"


class Consensus(models.Model):
    """A clip's fused transcript. The columns repeat what lists and exports need of `detail`."""

    clip = models.OneToOneField(Clip, models.CASCADE, primary_key=True, related_name="consensus")
    method = models.CharField(max_length=20, choices=Method)
    text = models.TextField(blank=True)
    readable = models.TextField(blank=True)
    confidence = models.FloatField(db_index=True)
    expected_wer = models.FloatField()
    used = models.PositiveIntegerField()
    gain = models.FloatField(help_text="What one more answer is expected to mend.")
    length = models.PositiveIntegerField(default=0, help_text="In words.")
    doubtful = models.BooleanField(
        default=False, help_text="The draft and the people disagree on a negation or a number."
    )
    checked = models.BooleanField(
        default=True, help_text="By a blind answer, or by a reviewer who is known to take care."
    )
    draft_errors = models.FloatField(
        null=True, blank=True, help_text="Those that the clip's draft is believed to have."
    )
    detail = models.JSONField(help_text="The alignment, and each answer's scores.")
    as_of = models.DateTimeField(help_text="When its answers were read.")
    corrected = models.BooleanField(
        default=False, help_text="A person gave the text, and fusion now leaves it alone."
    )
    edit = models.JSONField(
        null=True,
        blank=True,
        help_text="A person changed some words: the fused text then, and what they made of it.",
    )
    inherited = models.BooleanField(
        default=False, help_text="It comes from what people made of clips that this one replaced."
    )

    class Meta:
        verbose_name_plural = "consensus"
        # Totals over a project read this, and leave the wide rows alone.
        indexes = [
            models.Index(
                fields=[
                    "clip",
                    "corrected",
                    "confidence",
                    "expected_wer",
                    "used",
                    "checked",
                    "length",
                    "doubtful",
                ],
                name="consensus_figures",
            )
        ]

    def __str__(self) -> str:
        return self.readable

    @property
    def unchecked(self) -> bool:
        """It is the machine's draft, and nobody who is relied on has had a say."""
        return not (self.checked or self.corrected)

    def whole(self) -> consensus.Consensus:
        return consensus.Consensus.from_json(self.detail)

    def standing(self) -> consensus.Consensus:
        """With the words that a person has changed."""
        return reworded(self.whole(), self.readable) if self.edit else self.whole()

    def words(self) -> list[consensus.Word]:
        if not self.corrected:
            return self.standing().words
        spoken = spoken_words(self.readable, self.detail["language"])
        return [consensus.Word(word, 1.0) for word in spoken]
