"""Where the draft and the people disagree on a negation or a number."""

from collections.abc import Iterator
from itertools import compress, count, groupby

from crowdscribe.fusion.meaning.slot_spans import Row
from crowdscribe.text.equivalence.negations import negations
from crowdscribe.text.equivalence.quantities import number_words

_LONGEST_OMISSION = 3  # words; whoever leaves out more has not heard them, and denies nothing


def disputed_slots(drafted: Row, theirs: Row, language: str) -> Iterator[int]:
    negating = negations(language) or frozenset()
    numbers = {*_quantity_slots(drafted, language), *_quantity_slots(theirs, language)}
    spoken = (slot for slot in range(len(drafted)) if drafted[slot] or theirs[slot])
    for differs, group in groupby(spoken, lambda slot: drafted[slot] != theirs[slot]):
        slots = list(group)
        one, other = ([row[slot] for slot in slots if row[slot]] for row in (drafted, theirs))
        omitted = not (one and other) and len(slots) > _LONGEST_OMISSION
        if differs and one != other and not omitted:
            denies = sum(map(negating.__contains__, one)) != sum(map(negating.__contains__, other))
            for slot in slots:
                if slot in numbers or (denies and {drafted[slot], theirs[slot]} & negating):
                    yield slot


def _quantity_slots(row: Row, language: str) -> Iterator[int]:
    slots = list(compress(count(), row))
    for places in number_words(language).quantities(list(filter(None, row))):
        yield from slots[places.start : places.stop]
