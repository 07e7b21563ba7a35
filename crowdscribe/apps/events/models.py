"""Times in these rows are seconds since the event began."""

from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.accounts.secret_links import SecretField
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.hits.models import Transcriber
from crowdscribe.apps.jobs.models import Job
from crowdscribe.captions.corrections import MAX_CHARACTERS, Correction
from crowdscribe.captions.limits import MAX_TYPISTS, MAX_WORD_CHARACTERS
from crowdscribe.captions.settings import LONGEST_CHUNK, SHORTEST_CHUNK, CaptionSettings, Method

MAX_STREAM_NAME = 32


class Sound(models.TextChoices):
    MICROPHONE = "microphone", "From my microphone"
    RECORDING = "recording", "A recording, played as if live"
    NONE = "none", "None: the typists are in the room"


class Task(models.TextChoices):
    AUTO = "auto", "Mend while a neural recogniser leads, and else type in turns"
    MEND = "mend", "Mend the captions"
    TURNS = "turns", "Type in turns"


class Event(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    name = models.CharField(max_length=100)
    language = models.CharField(max_length=20, default="en")
    sound = models.CharField(max_length=20, choices=Sound, default=Sound.MICROPHONE)
    recording = models.ForeignKey(
        Recording, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    keeps_sound = models.BooleanField(
        "keep the sound",
        default=False,
        help_text="The microphone's sound becomes a recording, with a draft. "
        "Typists and viewers are told.",
    )
    kept_as = models.ForeignKey(Recording, models.SET_NULL, null=True, blank=True, related_name="+")
    task = models.CharField("what typists do", max_length=10, choices=Task, default=Task.AUTO)
    takes_guests = models.BooleanField(
        default=True, help_text="Removing a typist turns it off, so that they stay out."
    )
    hourly_rate = models.DecimalField(
        "pay per typist and hour",
        max_digits=6,
        decimal_places=2,
        default=Decimal(15),
        validators=[MinValueValidator(0)],
    )
    method = models.CharField(
        max_length=20,
        choices=[
            (Method.BEST.value, "Best"),
            (Method.ASTAR.value, "A*, as published"),
            (Method.ASTAR_LM.value, "A* with a trigram, as published"),
        ],
        default=Method.BEST.value,
    )
    chunk = models.FloatField(
        "seconds until a word is fixed",
        null=True,
        blank=True,
        validators=[MinValueValidator(SHORTEST_CHUNK), MaxValueValidator(LONGEST_CHUNK)],
        help_text="Empty means 4 with a neural recogniser and else 8.5, or chunks of 15 for A*.",
    )
    min_votes = models.PositiveSmallIntegerField(
        "votes that a word needs",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_TYPISTS)],
        help_text="Empty means 2 for A* without the trigram, and otherwise 1.",
    )
    simulated = models.BooleanField(
        default=False, help_text="Its typing was simulated beforehand, and is played back."
    )
    typist_token = SecretField()
    viewer_token = SecretField()
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    opening = models.PositiveIntegerField(
        default=0, help_text="Counts the processes that have held it. Only the last may write."
    )
    progress = models.JSONField(
        null=True, blank=True, help_text="What a restarted process needs to carry on."
    )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("event", args=[self.project.slug, self.pk])

    @property
    def status(self) -> str:
        return "ended" if self.ended_at else "live" if self.started_at else "waiting"

    @property
    def seconds(self) -> float | None:
        if self.started_at and self.ended_at:
            return (self.ended_at - self.started_at).total_seconds()
        return None

    @property
    def caption_settings(self) -> CaptionSettings:
        neural = (self.progress or {}).get("neural", False)
        choices = self.language, self.chunk, self.min_votes
        return CaptionSettings(Method(self.method), *choices, neural=neural)


class Typist(models.Model):
    """Someone's part in one event. A simulated one is no transcriber, and is not paid."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="typists")
    transcriber = models.ForeignKey(
        Transcriber, models.RESTRICT, null=True, blank=True, related_name="+"
    )
    name = models.CharField(max_length=255)
    seconds = models.FloatField(default=0, help_text="The time to be paid for.")
    removed = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["event", "transcriber"], name="one_part_in_an_event")
        ]

    def __str__(self) -> str:
        return self.name


class Typed(models.Model):
    """A word as it was typed. A typist's page names a stream, and numbers its words."""

    typist = models.ForeignKey(Typist, models.CASCADE, related_name="words")
    stream = models.CharField(max_length=MAX_STREAM_NAME)
    number = models.PositiveIntegerField()
    time = models.FloatField()
    word = models.CharField(max_length=MAX_WORD_CHARACTERS)

    class Meta:
        verbose_name = "typed word"
        constraints = [
            models.UniqueConstraint(fields=["typist", "stream", "number"], name="each_word_once")
        ]

    def __str__(self) -> str:
        return self.word


class Mended(models.Model):
    """A typist's correction. It is numbered as typed words are, and lies over the captions."""

    typist = models.ForeignKey(Typist, models.CASCADE, related_name="corrections")
    stream = models.CharField(max_length=MAX_STREAM_NAME)
    number = models.PositiveIntegerField()
    time = models.FloatField()
    start = models.FloatField()
    end = models.FloatField()
    heard = models.CharField(max_length=MAX_CHARACTERS, blank=True)
    text = models.CharField(max_length=MAX_CHARACTERS, blank=True)

    class Meta:
        verbose_name = "correction"
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["typist", "stream", "number"], name="mended_once")
        ]

    def __str__(self) -> str:
        return self.text

    @property
    def correction(self) -> Correction:
        return Correction(self.start, self.end, self.heard, self.text)


class Heard(models.Model):
    """A word from the recogniser."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="heard")
    start = models.FloatField()
    end = models.FloatField()
    word = models.TextField()
    rivals = models.JSONField(null=True, help_text="The probabilities of words in its place.")

    class Meta:
        verbose_name = "heard word"
        constraints = [models.UniqueConstraint(fields=["event", "start"], name="heard_once")]

    def __str__(self) -> str:
        return self.word


class Fixed(models.Model):
    """A word of the captions as it was fixed live, before any correction."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="fixed")
    number = models.PositiveIntegerField()
    start = models.FloatField()
    end = models.FloatField()
    word = models.TextField()
    typists = models.PositiveSmallIntegerField()
    # None in older events. An empty one was written with the word before it.
    written = models.TextField(null=True, blank=True)  # noqa: DJ001
    confidence = models.FloatField(null=True, blank=True)

    class Meta:
        verbose_name = "fixed word"
        constraints = [models.UniqueConstraint(fields=["event", "number"], name="fixed_once")]

    def __str__(self) -> str:
        return self.word


class Line(models.Model):
    """A caption of the finished event, aligned as a whole."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="lines")
    start = models.FloatField()
    end = models.FloatField()
    text = models.TextField()

    class Meta:
        ordering = ["start"]

    def __str__(self) -> str:
        return self.text
