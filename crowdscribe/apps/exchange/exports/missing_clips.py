"""The clips that an export of transcripts lacks, or has only a draft of, so that it can say so."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, QuerySet

from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.exchange.exports.final_texts import BY_DRAFT, having_text
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.formats.writers.passage import Passage
from crowdscribe.formats.writers.subtitle_breaks import clock

READING_ORDER = (F("recording__name").asc(nulls_last=True), "start", "pk")
UNTRANSCRIBED = "not transcribed"
UNCHECKED = "unchecked machine draft"
_NAMED = 5


@dataclass
class Stretch:
    """Clips in a row of one recording, or one imported clip."""

    cause: str
    recording: str | None
    clip: str
    start: float
    end: float
    clips: int = 1

    @property
    def span(self) -> str:
        return f"{clock(self.start)} to {clock(self.end)}" if self.recording else self.clip

    def passage(self) -> Passage:
        mark = f"[{self.cause}: {self.span}]"
        return Passage(self.clip, self.recording, self.start, self.end, None, "", "", mark)


class MissingClips:
    def __init__(self, clips: QuerySet[Clip], request: ExportRequest) -> None:
        def among(least: float) -> Exists:
            itself = Clip.objects.filter(pk=OuterRef("pk"))
            return Exists(having_text(itself, request.content, least))

        self._before: dict[str | None, list[Stretch]] = defaultdict(list)  # by the next clip
        doubtful = f"under a confidence of {request.min_confidence:g}"
        marked = clips.annotate(exported=among(request.min_confidence), transcribed=among(0))
        rows = marked.order_by(*READING_ORDER).values_list(
            "exported", "transcribed", "recording__name", "name", "start", "end"
        )
        run: list[Stretch] = []
        for exported, transcribed, recording, name, start, end in rows.iterator():
            cause = doubtful if transcribed else UNTRANSCRIBED
            if exported:
                if run:
                    self._before[name], run = run, []
            elif recording and run and (run[-1].cause, run[-1].recording) == (cause, recording):
                run[-1].end, run[-1].clips = max(run[-1].end, end), run[-1].clips + 1
            else:
                run.append(Stretch(cause, recording, name, start, end))
        self._before[None] = run
        self._unchecked: dict[str, Stretch] = {}  # by their first clip
        if request.content == "consensus":
            self._find_unchecked(having_text(clips, request.content, request.min_confidence))

    def _find_unchecked(self, exported: QuerySet[Clip]) -> None:
        drafts = set(exported.filter(BY_DRAFT).values_list("name", flat=True))
        places = exported.order_by(*READING_ORDER).values_list(
            "recording__name", "name", "start", "end"
        )
        last = None
        for recording, name, start, end in places.iterator() if drafts else ():
            if name not in drafts:
                last = None
            elif recording and last and last.recording == recording:
                last.end = max(last.end, end)
            else:
                last = self._unchecked[name] = Stretch(UNCHECKED, recording, name, start, end)

    def unchecked_in(self, passages: Iterable[Passage]) -> Iterator[str]:
        stretches = (self._unchecked.get(passage.clip) for passage in passages)
        return (f"{stretch.cause}: {stretch.span}" for stretch in stretches if stretch)

    def marked_in(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        """The passages, which are in reading order, with a mark where each stretch is."""
        for passage in passages:
            yield from self._marks(passage.clip)
            if unchecked := self._unchecked.get(passage.clip):
                yield unchecked.passage()
            yield passage
        yield from self._marks(None)

    def _marks(self, before: str | None) -> Iterator[Passage]:
        # An imported clip that was filtered out on request interrupts no running text.
        stretches = self._before.get(before, [])
        return (
            stretch.passage()
            for stretch in stretches
            if stretch.recording or stretch.cause == UNTRANSCRIBED
        )

    def notes(self) -> Iterator[str]:
        stretches = [stretch for run in self._before.values() for stretch in run]
        counts: Counter[str] = Counter()
        for stretch in stretches:
            counts[stretch.cause] += stretch.clips
        for cause, count in counts.items():
            own = [f"{s.recording or ''} {s.span}".strip() for s in stretches if s.cause == cause]
            named = "; ".join(own[:_NAMED]) + "; and others" * (len(own) > _NAMED)
            clips = "1 clip is" if count == 1 else f"{count:,} clips are"
            yield f"{clips} {cause}, and so missing: {named}."
