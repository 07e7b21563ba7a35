"""Hiding words in a draft, and in the sheets that were made from it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from crowdscribe.formats.draft import Draft, DraftWord
from crowdscribe.fusion.reviewing.sheets import Doubt, Sheet
from crowdscribe.fusion.reviewing.spelling import core, parts
from crowdscribe.redaction.terms import Finder, Match
from crowdscribe.redaction.timeline import Span, draft_tokens
from crowdscribe.redaction.tokens import tokens_of
from crowdscribe.text.words import join_words

_LIKELY_RIVAL = 0.02


def draft_matches(draft: Draft, finder: Finder, language: str) -> list[Match]:
    """Also where the machine thought of a term, and wrote something else."""
    text, tokens, owners = draft_tokens(draft, language)
    found = finder.matches(text, tokens)
    taken = {at for match in found for at in match.places}
    for at, owner in enumerate(owners if finder else ()):
        if at not in taken and (
            match := next(_in_rivals(draft.words[owner], finder, language), None)
        ):
            found.append(match._replace(places=range(at, at + 1)))
    return found


def _in_rivals(word: DraftWord, finder: Finder, language: str) -> Iterator[Match]:
    for rival, chance in word.rivals:
        if chance >= _LIKELY_RIVAL:
            yield from finder.matches(rival, tokens_of(rival, language))


def hidden_draft(
    draft: Draft,
    tags: Mapping[int, str],
    unmarked: Sequence[tuple[int, Span]],
    is_private: Callable[[str], bool],
) -> Draft:
    """`tags` are by the place of a word. Each of `unmarked` becomes a word before its place."""
    words: list[DraftWord] = []
    for at in range(len(draft.words) + 1):
        for span in (span for place, span in unmarked if place == at):
            words.append(DraftWord(span.tag, span.start, span.end, 1.0))
        if at == len(draft.words):
            break
        word = draft.words[at]
        if at not in tags:
            rivals = tuple(rival for rival in word.rivals if not is_private(rival[0]))
            words.append(word._replace(rivals=rivals))
            continue
        first = words.pop() if tags.get(at - 1) == tags[at] else word
        text = parts(first.text)[0] + tags[at] + parts(word.text)[2]
        sure = None if word.confidence is None else 1.0
        words.append(DraftWord(text, first.start, word.end, sure))
    return replace(draft, words=tuple(words))


def refitted(sheet: Sheet, draft: Draft, is_private: Callable[[str], bool]) -> Sheet:
    """With the draft's words as they are now. It keeps its doubts, which a reply has a line for."""
    words = tuple(word.text for word in draft.words)
    places: list[range] = []  # for each of its old words, those that stand for it
    for edit in Levenshtein.opcodes(sheet.words, words):
        for step in range(edit.src_end - edit.src_start):
            first = min(edit.dest_start + step, max(edit.dest_end - 1, 0), len(words) - 1)
            places.append(range(first, first + 1))

    def is_same(first: int, stop: int) -> bool:
        return sheet.words[first:stop] == words[places[first].start : places[stop - 1].stop]

    plant = sheet.plant
    if plant and (not is_same(plant.at, plant.at + 1) or any(map(is_private, plant.decoys))):
        plant = None

    def moved(doubt: Doubt) -> Doubt:
        first, stop = places[doubt.first].start, places[doubt.stop - 1].stop
        options = tuple(option for option in doubt.options if not is_private(option))
        unplanted = sheet.plant and not plant and doubt.first == sheet.plant.at
        if doubt.options and (unplanted or not options or not is_same(doubt.first, doubt.stop)):
            options = (core(join_words(words[first:stop])),)
        return doubt._replace(first=first, stop=stop, options=options)

    if not words:
        return sheet
    doubts = tuple(map(moved, sheet.doubts))
    plant = plant and plant._replace(at=places[plant.at].start)
    return replace(sheet, words=words, doubts=doubts, plant=plant)
