"""Where the draft and the people disagree on a negation or a number."""

from collections.abc import Iterator
from itertools import groupby

from crowdscribe.fusion.meaning.slot_spans import Row, quantity_spans
from crowdscribe.text.equivalence.negations import negations
from crowdscribe.text.equivalence.quantities import number_words

_LONGEST_OMISSION = 3  # words; whoever leaves out more has not heard them, and denies nothing


def disputed_slots(drafted: Row, theirs: Row, language: str) -> Iterator[int]:
    negating = negations(language) or frozenset()
    spans = ((row, quantity_spans(row, number_words(language))) for row in (drafted, theirs))
    numbers = {slot for row, own in spans for span in own for slot in span if row[slot]}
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
