"""Cut a recording at its pauses, as it is read."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from crowdscribe.audio.channels import owned_steps
from crowdscribe.audio.files import Source, probe, stream_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds
from crowdscribe.audio.voice_activity import STEP, Detector, Owned, Verdicts

SPEECH_THRESHOLD = 0.1  # Low, as speech that is cut away is never transcribed.
# Lengths in samples.
SHORTEST = 1 * SAMPLE_RATE
LONGEST = 15 * SAMPLE_RATE
_PADDING = SAMPLE_RATE * 35 // 100
_PAUSE = SAMPLE_RATE * 6 // 10  # a shorter one is a breath, and stays inside its clip
_SHORTEST_FORCED = 4 * SAMPLE_RATE
_REMEMBERED = LONGEST + 3 * SHORTEST
_SMOOTHING_STEPS = 7

Span = tuple[int, int]


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    start: Seconds
    end: Seconds
    samples: Samples


def segment(
    source: Source,
    name: str | None = None,
    channel: int | None = None,
    progress: Callable[[Seconds], None] | None = None,
) -> Iterator[Segment]:
    """Clips of 1 to 15 seconds, in order. `progress` is told how many seconds have been read."""
    owned = owned_by(source, name, channel)
    return segment_blocks(stream_samples(source, name, channel), progress, owned=owned)


def owned_by(source: Source, name: str | None, channel: int | None) -> Owned | None:
    """None where there is no other channel to tell it from."""
    channels = 1 if channel is None else probe(source, name).channels
    if channel is None or channels == 1 or not 0 <= channel < channels:
        return None
    return owned_steps(source, name)[channel]


def segment_blocks(
    blocks: Iterable[Samples],
    progress: Callable[[Seconds], None] | None = None,
    kept: Verdicts | None = None,
    owned: Owned | None = None,
) -> Iterator[Segment]:
    detector, cutter = Detector(kept, owned), Cutter()
    recent = np.zeros(0, np.int16)  # the samples from `offset` on
    offset = judged = 0

    def cut_out(spans: Iterable[Span]) -> Iterator[Segment]:
        for start, end in spans:
            samples = recent[start - offset : end - offset].copy()
            yield Segment(start / SAMPLE_RATE, end / SAMPLE_RATE, samples)

    for block in blocks:
        forgotten = max(len(recent) - _REMEMBERED, 0)
        recent, offset = np.concatenate([recent[forgotten:], block]), offset + forgotten
        while judged + STEP <= offset + len(recent):
            step = recent[judged - offset : judged - offset + STEP].copy()
            judged += STEP
            yield from cut_out(cutter.add(detector.judge(step)))
        if progress:
            progress(judged / SAMPLE_RATE)
    yield from cut_out(cutter.finish(offset + len(recent)))


def spans_between(probabilities: Sequence[float], start: int, end: int) -> list[Span]:
    """The clips of one stretch of a recording, which starts on a step."""
    cutter = Cutter()
    spans = [span for one in probabilities[start // STEP : end // STEP] for span in cutter.add(one)]
    return [(start + first, start + last) for first, last in spans + cutter.finish(end - start)]


def segments_at(
    blocks: Iterable[Samples], times: Iterable[tuple[Seconds, Seconds]]
) -> Iterator[Segment]:
    """The sound between each start and end, which are in order. The blocks are read to the last."""
    due = deque(times)
    recent, offset = np.zeros(0, np.int16), 0
    for block in blocks:
        recent = np.concatenate([recent, block])
        while due and round(due[0][1] * SAMPLE_RATE) <= offset + len(recent):
            first, last = (round(time * SAMPLE_RATE) - offset for time in due[0])
            yield Segment(*due.popleft(), recent[first:last].copy())
        past = min(round(due[0][0] * SAMPLE_RATE) - offset, len(recent)) if due else len(recent)
        recent, offset = recent[past:], offset + past


class Cutter:
    """Turns each step's probability of speech into spans of samples."""

    def __init__(self) -> None:
        self._probabilities: deque[float] = deque(maxlen=_REMEMBERED // STEP)
        self._now = 0
        self._start: int | None = None  # of the open clip
        self._speech_end = 0
        self._previous_end = 0
        # Held back for a second, in case the recording ends on a scrap that must join it.
        self._held: deque[Span] = deque()

    def add(self, probability: float) -> list[Span]:
        self._probabilities.append(probability)
        self._now += STEP
        if probability >= SPEECH_THRESHOLD:
            if self._start is None:
                self._start = max(self._now - STEP - _PADDING, self._previous_end)
            self._speech_end = self._now
        if self._start is not None:
            end = self._end_of(self._start)
            if end - self._start > LONGEST:
                cut = self._quietest(self._start + _SHORTEST_FORCED, self._start + LONGEST)
                self._close(self._start, cut)
                self._start = cut
            elif self._now >= max(end, self._speech_end + _PAUSE):
                self._close(self._start, end)
        if self._held and self._now >= self._held[0][1] + SHORTEST:
            return [self._held.popleft()]
        return []

    def finish(self, length: int) -> list[Span]:
        spans = list(self._held)
        if self._start is None:
            return spans
        end = min(self._end_of(self._start), length)
        start = max(min(self._start, end - SHORTEST), 0)
        if not spans or spans[-1][1] <= start:
            return [*spans, (start, end)]
        earlier = spans.pop()[0]
        if end - earlier <= LONGEST:
            return [*spans, (earlier, end)]
        return [*spans, (earlier, start), (start, end)]

    def _end_of(self, start: int) -> int:
        return max(self._speech_end + _PADDING, start + SHORTEST)

    def _close(self, start: int, end: int) -> None:
        self._held.append((start, end))
        self._start, self._previous_end = None, end

    def _quietest(self, earliest: int, latest: int) -> int:
        sums = np.convolve(self._probabilities, np.ones(_SMOOTHING_STEPS), "valid")
        middles = self._now - STEP * (len(sums) - 1 - np.arange(len(sums)))
        middles -= STEP * _SMOOTHING_STEPS // 2
        allowed = (middles >= earliest) & (middles <= latest)
        return int(middles[allowed][np.argmin(sums[allowed])])
