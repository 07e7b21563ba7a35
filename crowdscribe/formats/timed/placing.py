"""Sharing a recording's timed words among its clips, so that every word has one."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise

from crowdscribe.formats.draft import Draft, DraftWord
from crowdscribe.formats.timed.phrases import Phrase, Word, spread

# In seconds.
_NEAR = 0.5  # A word this near to a clip is that clip's, since no tool's times are exact.
_QUICKEST_WORD = 0.15
_PAUSE, _PADDING, _LONGEST = 1.0, 0.25, 15.0  # of a clip for words that lie in none
_SHORTEST_TURN = 0.8
_NEAR_WORDS = 2  # A cue is parted at a punctuation mark that is so near to the estimate.


@dataclass
class Place:
    """A stretch of the recording, and its words."""

    start: float
    end: float
    words: list[Word] = field(default_factory=list)

    @property
    def speakers(self) -> list[str]:
        """Those who say most come first."""
        named = Counter(word.speaker for word in self.words if word.speaker)
        return [speaker for speaker, _ in named.most_common()]

    def draft(self) -> Draft:
        def within(time: float) -> float:
            return round(min(max(time, self.start), self.end) - self.start, 3)

        words = (
            DraftWord(w.text, within(w.start), within(w.end), w.confidence) for w in self.words
        )
        known = [word.confidence for word in self.words if word.confidence is not None]
        return Draft(tuple(words), round(sum(known) / len(known), 4) if known else None)


def fill(
    channels: Sequence[Sequence[Place]], phrases: Sequence[Phrase], seconds: float
) -> list[Place]:
    """Give the words to each channel's places, and return new places for those that fit none."""
    if len(channels) == 1:
        return _fill(channels[0], phrases, seconds)
    # Channels overlap. A speaker's is the one whose places cover most of their speech.
    voices: defaultdict[object, list[Phrase]] = defaultdict(list)
    for number, phrase in enumerate(phrases):
        voices[phrase.words[0].speaker or number].append(phrase)
    timelines = [_Timeline(places) for places in channels]
    shares: list[list[Phrase]] = [[] for _ in channels]
    for own in voices.values():
        covered = [sum(map(timeline.covered, own)) for timeline in timelines]
        shares[covered.index(max(covered))] += own
    return [
        new
        for places, own in zip(channels, shares, strict=True)
        for new in _fill(places, sorted(own, key=lambda phrase: phrase.start), seconds)
    ]


def turns(place: Place) -> list[Place]:
    """Its parts between changes of speaker. A turn too short to listen to joins the one before."""
    runs = [list(words) for _, words in groupby(place.words, lambda word: word.speaker)]
    parts = [Place(place.start, place.end, runs[0] if runs else [])]
    cuts = [(before[-1].end + after[0].start) / 2 for before, after in pairwise(runs)]
    for run, cut, next_cut in zip(runs[1:], cuts, [*cuts[1:], place.end], strict=False):
        last = parts[-1]
        long_enough = min(cut - last.start, min(next_cut, place.end) - cut) >= _SHORTEST_TURN
        if long_enough and run[0].speaker and last.speakers[:1] not in ([], [run[0].speaker]):
            last.end = round(cut, 3)
            parts.append(Place(last.end, place.end, run))
        else:
            last.words += run
    return parts


class _Timeline:
    def __init__(self, places: Sequence[Place]) -> None:
        self._places = sorted(places, key=lambda place: place.start)
        self._starts = [place.start for place in self._places]
        self._reaches = list(accumulate((place.end for place in self._places), max))

    def between(self, start: float, end: float) -> list[Place]:
        near = self._places[bisect_left(self._reaches, start) : bisect_right(self._starts, end)]
        return [place for place in near if place.end >= start]

    def covered(self, phrase: Phrase) -> float:
        return sum(_overlap(place, phrase) for place in self.between(phrase.start, phrase.end))

    def nearest(self, time: float) -> Place | None:
        near = self.between(time - _NEAR, time + _NEAR)
        return min(near, key=lambda one: max(one.start - time, time - one.end), default=None)

    def gap_at(self, time: float, seconds: float) -> tuple[float, float]:
        after = bisect_right(self._starts, time)
        return self._reaches[after - 1] if after else 0, [
            *self._starts[after : after + 1],
            seconds,
        ][0]


def _fill(places: Sequence[Place], phrases: Sequence[Phrase], seconds: float) -> list[Place]:
    timeline, strays = _Timeline(places), []
    for phrase in phrases:
        if parts := _parts_of(phrase, timeline):
            _share(phrase, parts)
            continue
        for word in phrase.words:
            if place := timeline.nearest(min(_middle(word), seconds)):
                place.words.append(word)
            else:
                strays.append(word)
    return list(_new_places(sorted(strays, key=_middle), timeline, seconds))


def _parts_of(cue: Phrase, timeline: _Timeline) -> list[Place]:
    """The places in which a cue was said, if they have time for it. It also spans their pauses."""
    parts = [one for one in timeline.between(cue.start, cue.end) if _overlap(one, cue) > _NEAR]
    heard = sum(_overlap(place, cue) for place in parts)
    return parts if len(cue.words) > 1 and heard >= _QUICKEST_WORD * len(cue.words) else []


def _share(cue: Phrase, parts: list[Place]) -> None:
    words, done = cue.words, 0
    edges = list(accumulate((len(word.text) + 1 for word in words), initial=0))
    times = list(accumulate(_overlap(place, cue) for place in parts))
    for place, time in zip(parts, times, strict=True):
        estimate = min(
            range(done, len(edges)), key=lambda at: abs(edges[at] / edges[-1] - time / times[-1])
        )
        near = range(
            max(estimate - _NEAR_WORDS, done + 1), min(estimate + _NEAR_WORDS + 1, len(words))
        )
        marks = [at for at in near if not words[at - 1].text[-1].isalnum()]
        stop = min(marks, key=lambda at: abs(at - estimate), default=estimate)
        stop = len(words) if place is parts[-1] else stop
        place.words += spread(
            words[done:stop], max(cue.start, place.start), min(cue.end, place.end)
        )
        done = stop


def _new_places(strays: list[Word], timeline: _Timeline, seconds: float) -> Iterator[Place]:
    for (earliest, latest), words in groupby(
        strays, lambda word: timeline.gap_at(_middle(word), seconds)
    ):
        runs: list[list[Word]] = []
        for word in words:
            last = runs[-1] if runs else None
            if last and word.start - last[-1].end < _PAUSE and word.end - last[0].start < _LONGEST:
                last.append(word)
            else:
                runs.append([word])
        cuts = [(_middle(a[-1]) + _middle(b[0])) / 2 for a, b in pairwise(runs)]
        for run, (first, stop) in zip(runs, pairwise([earliest, *cuts, latest]), strict=True):
            middle = min(_middle(run[0]), seconds)
            start = max(run[0].start - _PADDING, middle - _LONGEST, first)
            end = min(run[-1].end + _PADDING, middle + 2 * _LONGEST, stop)
            yield Place(round(min(start, end - _PADDING), 3), round(end, 3), run)


def _overlap(place: Place, phrase: Phrase) -> float:
    return min(place.end, phrase.end) - max(place.start, phrase.start)


def _middle(word: Word) -> float:
    return (word.start + word.end) / 2
