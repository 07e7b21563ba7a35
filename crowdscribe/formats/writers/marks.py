"""What a file says about its own text: where there is a hole, and what nobody has checked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from crowdscribe.formats.writers.passage import Passage

UNTRANSCRIBED = "not transcribed"
UNCHECKED = "unchecked machine draft"
_MORE_THAN_A_NOISE = 2  # seconds


@dataclass
class Mark:
    """About clips in a row of one recording, or about one imported clip."""

    cause: str
    recording: str | None
    clip: str  # the first
    start: float
    end: float
    clips: int = 1

    def __str__(self) -> str:
        return f"{self.cause}: {self.span}"

    @property
    def source(self) -> str:
        return self.recording or self.clip

    @property
    def span(self) -> str:
        return f"{clock(self.start)} to {clock(self.end)}" if self.recording else self.clip


Entry = Passage | Mark


def passages_in(entries: Iterable[Entry]) -> Iterator[Passage]:
    return (entry for entry in entries if isinstance(entry, Passage))


def with_unchecked_marked(entries: Iterable[Entry]) -> Iterator[Entry]:
    """A mark goes before each run of unchecked passages, and before one that lacks its words."""

    def run_of(entry: Entry) -> tuple[str | None, str] | None:
        unchecked = isinstance(entry, Passage) and entry.unchecked
        return (entry.recording, entry.source) if unchecked else None

    for unchecked, group in groupby(entries, run_of):
        if unchecked:
            first, *_ = run = list(group)
            end = max(passage.end for passage in run)
            yield Mark(UNCHECKED, first.recording, first.clip, first.start, end, len(run))
            for one in run:
                if isinstance(one, Passage) and _is_unheard(one):
                    yield Mark(UNTRANSCRIBED, one.recording, one.clip, one.start, one.end)
                yield one
        else:
            yield from group


def _is_unheard(draft: Passage) -> bool:
    """It was cut as speech, and the machine wrote nothing."""
    is_long = draft.end - draft.start >= _MORE_THAN_A_NOISE
    return bool(draft.recording and is_long and not draft.readable.strip())


def clock(seconds: float) -> str:
    """A place in a recording, as a player shows it."""
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )
