"""Runs of slots that are voted on as one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import compress, count

from crowdscribe.text.equivalence.quantities import NumberWords

Row = Sequence[str]  # a word or "" for each slot
Weights = Sequence[Sequence[float]]  # what each answer's vote counts for in each slot


def words_in(row: Row, slots: range) -> tuple[str, ...]:
    return tuple(filter(None, row[slots.start : slots.stop]))


def quantity_spans(row: Row, known: NumberWords) -> Iterator[range]:
    if known.any_numeral(row):
        slots = list(compress(count(), row))
        for places in known.quantities(list(filter(None, row))):
            yield range(slots[places.start], slots[places.stop - 1] + 1)


def merged(spans: Iterable[range], touching: bool = False) -> list[range]:
    """Those that overlap become one, and with `touching` also those that meet."""
    joined: list[range] = []
    for start, stop in sorted((span.start, span.stop) for span in spans):
        if joined and start < joined[-1].stop + touching:
            joined[-1] = range(joined[-1].start, max(stop, joined[-1].stop))
        else:
            joined.append(range(start, stop))
    return joined


def weightiest(
    rows: Sequence[Row],
    weights: Weights,
    voters: list[int],
    span: range,
    side_of: Callable[[Row, range], Hashable],
    standing: Hashable,
) -> Row:
    """The weightiest answer of the weightiest side. A tie goes to the side that is `standing`."""
    support: defaultdict[Hashable, float] = defaultdict(float)
    sides = {at: side_of(rows[at], span) for at in voters}
    own = {at: sum(weights[at][span.start : span.stop]) for at in voters}
    for at in voters:
        support[sides[at]] += own[at]
    ranks = {at: (round(support[sides[at]], 6), sides[at] == standing, own[at]) for at in voters}
    return rows[max(voters, key=ranks.__getitem__)]
