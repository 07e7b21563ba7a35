"""When each word of a transcript was said. Alignment is costly, so its results are kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.clip_audio import stored_audio
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.corpus.speech_models.choice import working_models
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, load
from crowdscribe.apps.jobs.cache import cache_results, cached_results, content_key
from crowdscribe.formats.writers.passage import Passage, TimedWord, evenly_timed
from crowdscribe.fusion.drafts.times import DraftTimes, times_from_draft
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.words import join_words

Span = Sequence[float]

LEAST_AGREEMENT = 0.5


@dataclass(frozen=True)
class Spoken:
    """A clip's words, and all that their times depend on."""

    clip: Clip
    words: Sequence[tuple[str, float | None]]  # each with its confidence
    readable: str
    confidence: float | None
    unchecked: bool
    sphinx: ModelFiles | None

    @cached_property
    def drafted(self) -> DraftTimes:
        clip = self.clip
        if not hasattr(clip, "draft"):
            return DraftTimes([], 0)
        return times_from_draft(self.texts, clip.draft.whole(), clip.language, clip.seconds)

    @property
    def model(self) -> ModelFiles | None:
        """It aligns the clips whose drafts are too far from their text."""
        return self.sphinx if self.drafted.agreement < LEAST_AGREEMENT else None

    @cached_property
    def key(self) -> str:
        return content_key(
            "word times", self.model and self.model.key, str(self.clip.audio), self.texts
        )

    @property
    def texts(self) -> list[str]:
        return [text for text, _ in self.words]

    def timed(self, spans: Sequence[Span]) -> Passage:
        clip = self.clip
        words = [
            TimedWord(text, clip.start + start, min(clip.start + end, clip.end), confidence)
            for (text, confidence), (start, end) in zip(
                self.words, spans or evenly_timed(self.texts, clip.seconds), strict=True
            )
        ]
        recording = clip.recording.name if clip.recording else None
        speaker = clip.speaker.name if clip.speaker else None
        place = (clip.name, recording, clip.start, clip.end, speaker, clip.language)
        text = join_words(self.texts)
        return Passage(*place, text, self.readable, self.confidence, words, self.unchecked)


def spoken_in_groups(
    project: Project, clips: QuerySet[Clip], content: str
) -> Iterator[list[Spoken]]:
    """In the clips' order. Each consensus is large, so only a group of them is held at once."""
    models = working_models(project)
    whole = project.clips.select_related("consensus", "draft", "recording", "speaker")
    for group in in_groups(list(clips.values_list("pk", flat=True))):
        by_id = whole.in_bulk(group)
        present = (by_id[pk] for pk in group if pk in by_id)
        yield [_spoken(clip, content, models.get(clip.language)) for clip in present]


def _spoken(clip: Clip, content: str, model: ModelFiles | None) -> Spoken:
    fused = clip.consensus if content == "consensus" and hasattr(clip, "consensus") else None
    if fused and not (fused.unchecked and clip.gold is not None):
        return Spoken(clip, fused.words(), fused.readable, fused.confidence, fused.unchecked, model)
    text, confidence = (clip.draft.text, None) if content == "machine" else (clip.gold, 1.0)
    words = [(word, confidence) for word in spoken_words(text or "", clip.language)]
    return Spoken(clip, words, text or "", confidence, content == "machine", model)


def unaligned(project: Project, group: Sequence[Spoken]) -> list[Spoken]:
    possible = [spoken for spoken in group if spoken.model and spoken.words]
    known = cached_results(project, (spoken.key for spoken in possible))
    return [spoken for spoken in possible if spoken.key not in known]


def aligned_spans(project: Project, group: Sequence[Spoken]) -> Iterator[Sequence[Span]]:
    """Each clip's, from its start. Empty where neither its draft nor a model can time it."""
    known: Mapping[str, Sequence[Span]] = cached_results(project, (s.key for s in group if s.model))
    for spoken in group:
        if spoken.model is None or not spoken.words:
            yield spoken.drafted.spans
        elif spoken.key in known:
            yield known[spoken.key] or spoken.drafted.spans
        else:
            spans = _align(spoken, spoken.model)
            cache_results(project, {spoken.key: spans})
            yield spans or spoken.drafted.spans


def _align(spoken: Spoken, files: ModelFiles) -> list[Span]:
    alignment = load(files).aligner(stored_audio(str(spoken.clip.audio))).align(spoken.texts)
    return [(word.start, word.end) for word in alignment.words] if alignment else []
