"""Where each word of a clip's text stands, and when it is said."""

from bisect import bisect_left
from itertools import accumulate, pairwise
from typing import NamedTuple

from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.review.corrections import piece_spans
from crowdscribe.formats.writers.passage import evenly_timed
from crowdscribe.fusion.drafts.times import times_from_draft
from crowdscribe.text.normalise import typed_pieces

_TIE_BREAK = 1e-6  # seconds


class Place(NamedTuple):
    first: int  # characters
    stop: int
    start: float  # seconds, in the recording
    end: float


class WordPlaces:
    def __init__(self, clip: Clip, text: str) -> None:
        self.text = text
        pieces = typed_pieces(text, clip.language, tags=True)
        words = [word for piece in pieces for word in piece.words]
        times = []
        if words and hasattr(clip, "draft"):
            times = times_from_draft(words, clip.draft.whole(), clip.language, clip.seconds).spans
        self.timed = bool(times)  # Otherwise the words share the clip by their lengths.
        times = times or evenly_timed(words, clip.seconds)
        edges = pairwise(accumulate((len(piece.words) for piece in pieces), initial=0))
        self.places = [
            Place(*span, clip.start + times[first][0], clip.start + times[stop - 1][1])
            for span, (first, stop) in zip(piece_spans(text, pieces), edges, strict=True)
        ]
        self._middles = [
            (place.start + place.end) / 2 + at * _TIE_BREAK for at, place in enumerate(self.places)
        ]

    def pause_at(self, position: int) -> float | None:
        """When the words before this character have been said. None at either end of the text."""
        after = sum(place.stop <= position for place in self.places)
        if not 0 < after < len(self.places):
            return None
        pause = (self.places[after - 1].end + self.places[after].start) / 2
        return min(max(pause, self._middles[after - 1] + _TIE_BREAK / 2), self._middles[after])

    def between(self, since: float | None, until: float | None) -> tuple[int, int]:
        """The characters of the words that are said between these times. None is no limit."""
        return (
            0 if since is None else self._position_at(since),
            len(self.text) if until is None else self._position_at(until),
        )

    def _position_at(self, seconds: float) -> int:
        after = bisect_left(self._middles, seconds)
        if not 0 < after < len(self.places):
            return len(self.text) if after else 0
        # A quotation mark goes with the word that it touches.
        first = self.places[after].first
        return self.text.rfind(" ", self.places[after - 1].stop, first) + 1 or first
