"""The clips that an export of transcripts lacks, so that it can say so."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from django.db.models import Exists, F, OuterRef, QuerySet

from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.exchange.exports.final_texts import having_text
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.formats.writers.marks import UNTRANSCRIBED, Entry, Mark
from crowdscribe.formats.writers.passage import Passage

READING_ORDER = (F("recording__name").asc(nulls_last=True), "start", "pk")
_NAMED = 5


class MissingClips:
    def __init__(self, clips: QuerySet[Clip], request: ExportRequest) -> None:
        def among(least: float) -> Exists:
            itself = Clip.objects.filter(pk=OuterRef("pk"))
            return Exists(having_text(itself, request.content, least))

        self._before: dict[str | None, list[Mark]] = defaultdict(list)  # by the next clip
        doubtful = f"under a confidence of {request.min_confidence:g}"
        marked = clips.annotate(exported=among(request.min_confidence), transcribed=among(0))
        rows = marked.order_by(*READING_ORDER).values_list(
            "exported", "transcribed", "recording__name", "name", "start", "end"
        )
        run: list[Mark] = []
        for exported, transcribed, recording, name, start, end in rows.iterator():
            cause = doubtful if transcribed else UNTRANSCRIBED
            if exported:
                if run:
                    self._before[name], run = run, []
            elif recording and run and (run[-1].cause, run[-1].recording) == (cause, recording):
                run[-1].end, run[-1].clips = max(run[-1].end, end), run[-1].clips + 1
            else:
                run.append(Mark(cause, recording, name, start, end))
        self._before[None] = run

    def marked_in(self, passages: Iterable[Passage]) -> Iterator[Entry]:
        """The passages, which are in reading order, with a mark where each hole is."""
        for passage in passages:
            yield from self._marks(passage.clip)
            yield passage
        yield from self._marks(None)

    def among(self, passages: Sequence[Passage]) -> list[Entry]:
        """Some of one source's passages and all of its holes, in order of time."""
        entries: list[Entry] = [*passages, *self._of_recording.get(passages[0].recording, ())]
        return sorted(entries, key=lambda entry: entry.start)

    @cached_property
    def _of_recording(self) -> dict[str | None, list[Mark]]:
        holes: dict[str | None, list[Mark]] = defaultdict(list)
        for hole in chain.from_iterable(self._before.values()):
            if hole.recording:
                holes[hole.recording].append(hole)
        return holes

    def _marks(self, before: str | None) -> Iterator[Mark]:
        # An imported clip that was filtered out on request interrupts no running text.
        stretches = self._before.get(before, [])
        return (
            stretch for stretch in stretches if stretch.recording or stretch.cause == UNTRANSCRIBED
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
