"""A consensus after a person has changed, cut or joined its text.

The words that they left alone are as doubtful as before, and no more checked.
"""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from crowdscribe.fusion.consensus import Consensus, Slot
from crowdscribe.text.normalise import spoken_form, spoken_words
from crowdscribe.text.tags import GAP, speech
from crowdscribe.text.words import join_words


def unfused(readable: str, language: str, confidence: float, *, checked: bool) -> Consensus:
    """Of a text that comes with no votes."""
    words = spoken_words(readable, language, tags=True)
    slots = [Slot((), word, 0 if word == GAP else confidence, ()) for word in words]
    return _of_slots(readable, language, slots, _doubt(slots), checked=checked)


def reworded(fused: Consensus, readable: str) -> Consensus:
    if readable == fused.readable:
        return fused
    before = _as_written(fused)
    slots = _carried(before, spoken_words(readable, fused.language, tags=True), 1)
    errors = fused.expected_errors - _doubt(before) + _doubt(slots)
    whole = _of_slots(readable, fused.language, slots, errors, checked=fused.checked)
    whole = replace(whole, used=fused.used, gain=fused.gain)
    return replace(whole, doubtful=fused.doubtful, draft_errors=fused.draft_errors)


def excerpt(fused: Consensus, start: int, end: int) -> Consensus:
    """Of these characters of its readable text. It has no answers of its own."""
    whole, readable = _as_written(fused), fused.readable[start:end].strip()
    places = [at for at, slot in enumerate(whole) if slot.winner] + [len(whole)]
    first, last = (
        places[min(len(spoken_words(text, fused.language, tags=True)), len(places) - 1)]
        for text in (fused.readable[:start], fused.readable[:end])
    )
    own = whole[first if start else 0 : last]
    slots = _carried(own, spoken_words(readable, fused.language, tags=True), fused.confidence)
    # The errors that no slot accounts for, such as words that were missed, go by length.
    unseen = (fused.expected_errors - _doubt(whole)) * (len(own) / len(whole) if whole else 1)
    part = _of_slots(readable, fused.language, slots, _doubt(slots) + unseen, checked=fused.checked)
    return replace(part, doubtful=fused.doubtful)


def joined(parts: Sequence[Consensus]) -> Consensus:
    """It is checked only if all of them are."""
    whole = _of_slots(
        join_texts([part.readable for part in parts]),
        parts[0].language,
        [slot for part in parts for slot in part.slots],
        sum(part.expected_errors for part in parts),
        checked=all(part.checked for part in parts),
    )
    return replace(whole, doubtful=any(part.doubtful for part in parts))


def join_texts(texts: Sequence[str]) -> str:
    return join_words(filter(None, texts))


def _of_slots(
    readable: str, language: str, slots: Sequence[Slot], errors: float, *, checked: bool
) -> Consensus:
    errors = max(errors, 0)
    words = sum(slot.winner == GAP or bool(speech([slot.winner or ""])) for slot in slots)
    return Consensus(
        text=spoken_form(readable, language),
        readable=readable,
        confidence=round(1 - min(errors / max(words, 1), 1), 4),
        used=0,
        expected_errors=errors,
        gain=0,
        language=language,
        workers=(),
        scores=(),
        slots=tuple(slot._replace(words=()) for slot in slots),
        checked=checked,
    )


def _as_written(fused: Consensus) -> list[Slot]:
    """A number may have won in other words than its digits are read as."""
    words = spoken_words(fused.readable, fused.language, tags=True)
    return _carried(fused.slots, words, fused.confidence)


def _carried(slots: Sequence[Slot], words: Sequence[str], otherwise: float) -> list[Slot]:
    """A slot for each word: its old one, or a new one with this confidence."""
    places = [at for at, slot in enumerate(slots) if slot.winner]
    carried: list[Slot] = []
    for edit in Levenshtein.opcodes([slots[at].winner for at in places], words):
        if edit.tag == "equal":  # with the empty slots among them
            first = places[edit.src_start] if edit.src_start or edit.dest_start else 0
            to_the_end = (edit.src_end, edit.dest_end) == (len(places), len(words))
            carried += slots[first : len(slots) if to_the_end else places[edit.src_end - 1] + 1]
        else:
            new = words[edit.dest_start : edit.dest_end]
            carried += [Slot((), word, 0 if word == GAP else otherwise, ()) for word in new]
    return carried


def _doubt(slots: Sequence[Slot]) -> float:
    return sum(1 - slot.confidence for slot in slots)
