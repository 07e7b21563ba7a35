"""Sharing out a recording's clips so that nobody hears it in order, or much of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

Place = tuple[float, float]  # a clip's start and end


class Layout:
    """A recording's clips. Two are neighbours if next to each other, or within `apart` seconds."""

    def __init__(
        self, places: Mapping[int, Place], apart: float, replaced: Mapping[int, Place] | None = None
    ) -> None:
        """The `replaced` were cut again with a HIT open. They add no speech to share out."""
        self.places, self._apart, self._replaced = places, apart, replaced or {}
        self.offered = {**places, **self._replaced}
        self._ids = sorted(places, key=lambda clip: (places[clip], clip))
        self._starts = [places[clip][0] for clip in self._ids]
        self.longest = max((end - start for start, end in self.offered.values()), default=0)
        self._near: dict[Place, list[int]] = {}

    @cached_property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.places.values())

    def near(self, place: Place) -> list[int]:
        """By time, since the clip may have been cut again since it was heard."""
        if place not in self._near:
            start, end = place
            first = bisect_left(self._starts, start - self._apart - self.longest)
            stop = bisect_right(self._starts, end + self._apart)
            close = [c for c in self._ids[first:stop] if self.places[c][1] > start - self._apart]
            before, after = bisect_left(self._starts, start), bisect_right(self._starts, start)
            close += self._ids[max(before - 1, 0) : after + 1]
            self._near[place] = close + [
                old
                for old, (since, until) in self._replaced.items()
                if any(self.places[c][0] < until and since < self.places[c][1] for c in close)
            ]
        return self._near[place]


class Hearing:
    """What one person has had of a recording. Everyone may have one clip, however short it is."""

    def __init__(self, layout: Layout, share: float, heard: Iterable[Place] = ()) -> None:
        self._layout = layout
        self._clips_left = max(int(share * len(layout.places) + 1e-9), 1)
        self._seconds_left = share * layout.seconds + 1e-6
        self._neighbours: set[int] = set()
        self._has_any = False
        for place in heard:
            self.add(place)

    def add(self, place: Place) -> None:
        self._neighbours.update(self._layout.near(place))
        self._clips_left -= 1
        self._seconds_left -= place[1] - place[0]
        self._has_any = True

    @property
    def is_full(self) -> bool:
        return self._has_any and (self._clips_left <= 0 or self._seconds_left <= 0)

    def allows(self, clip: int) -> bool:
        if not self._has_any:
            return True
        start, end = self._layout.offered.get(clip, (0, self._layout.longest))
        return (
            not self.is_full and clip not in self._neighbours and end - start <= self._seconds_left
        )

    def barred(self) -> set[int]:
        if self._seconds_left >= self._layout.longest:
            return self._neighbours
        return {clip for clip in self._layout.offered if not self.allows(clip)}


class Wanted(NamedTuple):
    clip: int
    answers: int


def people_needed(layout: Layout, share: float, wanted: Iterable[Wanted]) -> int:
    """If each in turn takes all that they may, in the order given."""
    left, people = {clip: answers for clip, answers in wanted if answers > 0}, 0
    while left:
        hearing, people = Hearing(layout, share), people + 1
        for clip in list(left):
            if hearing.is_full:
                break
            if hearing.allows(clip):
                hearing.add(layout.places[clip])
                left[clip] -= 1
                if not left[clip]:
                    del left[clip]
    return people
