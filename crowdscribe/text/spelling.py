"""Writing other words into a text, among its own punctuation."""

from collections.abc import Iterable, Mapping
from itertools import accumulate

import regex

from crowdscribe.text.normalise import Piece, typed_pieces
from crowdscribe.text.words import find_words, is_unspaced

_OPENING = regex.compile(r"[\p{Ps}\p{Pi}\"'¿¡]*")
_ENDS = frozenset(".!?…。！？؟।")
_ABBREVIATION = regex.compile(
    r"(?i)(?:mrs?|ms|dra?|sra?|st|prof|vs)\.|(?:\p{L}\.){2,}|(?-i:[A-HJ-Z]\.)"
)
_CLOSING = regex.compile(r"(?r)[\p{Pe}\p{Pf}\"'.,;:!?…。、，！？；：،؟।]*$")


def respelled_as(typed: str, spelling: str) -> str:
    """With the marks around `typed`, and its opening capital if `spelling` has none of its own."""
    opening = _OPENING.match(typed)
    before, after = opening[0] if opening else "", closing_mark(typed)
    if spelling.islower() and typed.removeprefix(before)[:1].isupper():
        spelling = spelling[0].title() + spelling[1:]
    return before + spelling + after.removeprefix(spelling[-1])


def with_spellings(text: str, spellings: Mapping[range, str], language: str) -> str:
    """Each replaces a range of the text's spoken words and tags. None may overlap."""
    pieces = typed_pieces(text, language, tags=True)
    edges = list(accumulate((len(piece.words) for piece in pieces), initial=0))
    owners = [at for at, piece in enumerate(pieces) for _ in piece.words]
    places = {place.start: place for place in spellings}
    parts, done = [], 0
    while done < len(pieces):
        first, typed, at = done, [], edges[done]
        changed = False
        while at == edges[first] or at not in edges:  # until a piece's end
            if place := places.get(at):
                typed.append(spellings[place])
                at, changed = place.stop, True
            else:
                typed.append(pieces[owners[at]].words[at - edges[owners[at]]])
                at += 1
        done = edges.index(at)
        own = joined_pieces(pieces[first:done])
        whole = respelled_as(own, " ".join(typed)) if changed else own
        parts.append(pieces[first]._replace(typed=whole))
    return joined_pieces(parts)


def joined_pieces(chosen: Iterable[Piece]) -> str:
    pieces = list(chosen)
    if all(piece.spaced for piece in pieces):
        return " ".join([piece.typed for piece in pieces])
    parts = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if before and (
            piece.spaced or not (is_unspaced(before.words[-1]) or is_unspaced(piece.words[0]))
        ):
            parts.append(" ")
        parts.append(piece.typed)
    return "".join(parts)


def bare(typed: str) -> list[str]:
    return find_words(typed.lower())


def closing_mark(typed: str) -> str:
    marks = _CLOSING.search(typed)
    return marks[0] if marks else ""


def ends_sentence(typed: str) -> bool:
    """As a guess: the stop of "Mr." or of an initial ends none."""
    return not _ABBREVIATION.fullmatch(typed) and not _ENDS.isdisjoint(closing_mark(typed))


def following(previous: str, typed: str) -> str:
    """With a capital if it opens a sentence."""
    if not ends_sentence(previous):
        return typed
    return regex.sub(r"^(\P{L}?)(\p{Ll})(?!\p{Lu})", lambda m: m[1] + m[2].title(), typed)
