"""The consensus with the case and punctuation that its transcribers gave."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

from crowdscribe.fusion.ballots import AlignedClip
from crowdscribe.text.normalise import Piece, is_unspaced, typed_pieces

_PUNCTUATION = re.compile(r"[.,;:!?¿¡…。、，！？；：،؟।]")
_CLOSING = re.compile(r"[.,;:!?…。、，！？；：،؟।”»\")]+$")


def readable_text(clip: AlignedClip, winners: Sequence[str]) -> str:
    """`winners` has a word or "" for each slot.

    One careful answer sets the style, since quotes and capitals only make sense together. Where
    it was outvoted, the next most careful one that has the words gives their spelling.
    """
    ranked = _most_careful_first(clip)

    @cache
    def pieces_of(row: int) -> dict[int, Piece]:
        """Each piece of an answer, by the slot of its first word."""
        pieces = typed_pieces(clip.answers[row].text, clip.language)
        slots = [slot for slot, word in enumerate(clip.rows[row]) if word]
        firsts = accumulate((len(piece.words) for piece in pieces), initial=0)
        return {slots[first]: piece for piece, first in zip(pieces, firsts, strict=False)}

    won = [slot for slot, word in enumerate(winners) if word]
    words = tuple(filter(None, winners))
    style = pieces_of(ranked[0])
    chosen: list[Piece] = []
    position = 0
    while position < len(words):
        slot = won[position]
        for row in ranked:
            piece = pieces_of(row).get(slot) if clip.rows[row][slot] == words[position] else None
            if piece and piece.words == words[position : position + len(piece.words)]:
                break
        else:
            word = words[position]
            piece = Piece(word, (word,), not is_unspaced(word))
        if piece is not style.get(slot):
            piece = _in_the_style_of(style.get(slot), piece, chosen)
        chosen.append(piece)
        position += len(piece.words)
    return _joined(_with_ends_of(list(style.values()), chosen))


def _most_careful_first(clip: AlignedClip) -> list[int]:
    """Answers with capitals and punctuation, and among those the one most like the others."""
    texts = [answer.text.strip() for answer in clip.answers]
    longest = len(clip.words[0])
    care = [
        (text != text.lower() and not text.isupper())
        + (_PUNCTUATION.search(text) is not None)
        - text.isupper()
        - 3 * (not 0.7 * longest <= len(words) <= 1.3 * longest + 1)
        for text, words in zip(texts, clip.words, strict=True)
    ]
    most = max(care)
    careful = [text for text, level in zip(texts, care, strict=True) if level == most][:9]
    distances = {one: sum(Levenshtein.distance(one, other) for other in careful) for one in careful}
    return sorted(range(len(texts)), key=lambda row: (-care[row], distances.get(texts[row], 1e9)))


def _in_the_style_of(outvoted: Piece | None, piece: Piece, before: list[Piece]) -> Piece:
    """`piece`, with the punctuation and the opening capital of the one whose place it takes."""
    typed = piece.typed.lower() if piece.typed.isupper() and len(piece.typed) > 5 else piece.typed
    if outvoted:
        if before and before[-1].typed[-1] in ".!?" and outvoted.typed[0].isupper():
            typed = typed[0].upper() + typed[1:]
        if not _CLOSING.search(typed) and outvoted.typed.rstrip(".").lower() == outvoted.words[0]:
            typed += _closing(outvoted)
        elif not _CLOSING.search(typed):
            typed += _closing(outvoted).lstrip(".")
    return piece._replace(typed=typed)


def _with_ends_of(style: list[Piece], chosen: list[Piece]) -> list[Piece]:
    """The opening capital and the closing mark stay at the ends when words come or go there."""
    if not style or not chosen:
        return chosen
    if style[0].typed[0].isupper() and chosen[0] is not style[0]:
        first = chosen[0].typed
        chosen[0] = chosen[0]._replace(typed=first[0].title() + first[1:])
    if (closing := _closing(style[-1])) and chosen[-1] is not style[-1]:
        chosen = [
            piece._replace(typed=piece.typed.removesuffix(closing)) if piece is style[-1] else piece
            for piece in chosen
        ]
        if not _closing(chosen[-1]):
            chosen[-1] = chosen[-1]._replace(typed=chosen[-1].typed + closing)
    return chosen


def _closing(piece: Piece) -> str:
    marks = _CLOSING.search(piece.typed)
    return marks[0] if marks else ""


def _joined(pieces: list[Piece]) -> str:
    parts = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if before and (
            piece.spaced or not (is_unspaced(before.words[-1]) or is_unspaced(piece.words[0]))
        ):
            parts.append(" ")
        parts.append(piece.typed)
    return "".join(parts)
